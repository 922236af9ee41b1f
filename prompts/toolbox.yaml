# What any tool list says to the model. A tool's own description is its docstring.
fence_guide: |
  You can also query the tools below. Write a fenced block whose language is the tool's name, then stop and wait for the result. In the block, put the first argument alone, or a JSON object of arguments.
  {% for tool in tools %}

  ```{{ tool.name }}
  {{ tool.parameters.get("properties", {}) | first | default("") | upper }}
  ```
  {{ tool.description }}
  {% for name, parameter in tool.parameters.get("properties", {}).items() %}
  - {{ name }}{% if parameter.type is defined %} ({{ parameter.type }}){% endif %}: {{ parameter.description | default("required" if name in tool.parameters.get("required", []) else "optional") }}{{ " One of: " ~ parameter.enum | join(", ") ~ "." if parameter.enum is defined else "" }}
  {% endfor %}
  {% endfor %}
unknown_tool: |
  There is no tool called "{{ name }}". The tools are: {{ names | join(", ") }}.
bad_arguments: |
  The arguments for {{ name }} were not accepted: {{ fault }}. Correct them and call it again.
