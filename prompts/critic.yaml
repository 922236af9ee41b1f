# What the critic is told. It must end with \boxed{accept} or \boxed{reject}.
# Variables: problem, subject, solution, answer, tool_guide; `objection` also has review.
extends: proxy

opening: |
  Check someone else's solution to a maths problem. To test a step, write Python in a fenced block that opens with ```python, and wait for its output.
  {% if tool_guide %}

  {{ tool_guide }}
  {% endif %}

  Problem: {{ problem }}

  Their work:
  {{ solution }}

  Their final answer: {{ answer }}

  If that answer is right, end with \boxed{accept}. If not, say briefly where it goes wrong and end with \boxed{reject}.

go_on: Please finish your check, and end with \boxed{accept} or \boxed{reject}.
repeated: This is the same as last time. Try another way, or end with your verdict.

# Sent to the assistant when the critic rejects its answer.
objection: |
  A reviewer doubts your answer:

  {{ review }}

  The reviewer may be mistaken. Check the point, then give your final answer in \boxed{} again.
