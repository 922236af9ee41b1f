# Program of Thoughts: the start of a Python file, with no system message.
# Variables: problem, subject. `imports` is also run before the model's code.
# Without the opening's first line, chat models tend to answer in prose.
# A problem's later lines get no comment marks, so that PoT reads the same text as every method.
# Quoting them as a string makes small models repeat the problem instead of solving it.
system: ''
imports: |
  import math
  import numpy
  import numpy as np
  import sympy
  import sympy as sp
opening: |
  # Complete this Python file. Reply with code only.
  {{ imports }}

  # Question: {{ problem }}
  # Write the Python function solver(), which computes the answer and returns it, exactly where it can.
  def solver():
