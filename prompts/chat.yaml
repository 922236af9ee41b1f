# What chat and the web page add to a person's own words. Variables: problem (those words),
# own_language (whether to ask for their language) and, in follow_up, python (whether code is run).

# Stands for the problem in the method's own prompt.
first: |
  {{ problem }}
  {% if own_language %}

  (Write your explanations in the same language as this problem.)
  {% endif %}

follow_up: |
  {{ problem }}

  ({{ "Reply in the same language as the message above. " if own_language else "" -}}
  {{ "To calculate, write a fenced python block; earlier variables still exist. " if python else "" -}}
  If you find a new result, put it in \boxed{}.)
