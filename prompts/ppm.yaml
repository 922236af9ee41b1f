# How a solution is shown to a process preference model, in training and in search alike.
opening: |
  {{ problem }}
step: |
  {{ text }}
  {% if output %}
  Output:
  {{ output }}
  {% endif %}
