# MathChat's composite prompt. To swap a part, extend this file and give only that key.
# Variables: problem, subject, tool_guide (how to query any tools other than python and wolfram).
extends: proxy

tool_use: |
  We will solve a maths problem together, and I can run Python for you.
  - Put code in a fenced block that opens with ```python, and print the results you need.
  - Keep values exact (fractions, radicals, sympy) instead of using decimals.
  - Later blocks can use whatever earlier ones defined.

strategy: |
  First say what the key idea is, then take whichever way fits:
  1. If one program can solve the problem, write that program.
  2. If reasoning alone is enough, reason it out yourself.
  3. Otherwise go step by step, with Python for the calculations. Stop after each block and wait for its result. If you get an error or a result that can't be right, mend the code or the reasoning.

final_answer: |
  When you have seen all the results you need, give the final answer in \boxed{}.

opening: |
  {{ tool_use }}
  {% if tool_guide %}

  {{ tool_guide }}
  {% endif %}

  {{ strategy }}

  {{ final_answer }}

  Problem: {{ problem }}
