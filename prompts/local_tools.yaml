# How a local model is told of tools when its chat template has no way to say it.
offer: |
  You can call these tools:
  {% for tool in tools %}
  {{ tool }}
  {% endfor %}

  To call one, write this and then stop. The result will come in the next message.
  <tool_call>
  {"name": "the tool's name", "arguments": {"a parameter": "its value"}}
  </tool_call>
call: |
  <tool_call>
  {{ json }}
  </tool_call>
result: |
  The tool returned:
  {{ output }}
