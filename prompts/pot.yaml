# Program of Thoughts: the start of a Python file, with no system message.
# Variables: problem, subject. `imports` is also run before the model's code.
system: ''
imports: |
  import math
  import numpy
  import numpy as np
  import sympy
  import sympy as sp
opening: |
  {{ imports }}

  # Question: {{ problem | replace('\n', '\n# ') }}
  # Complete solver() so that it computes the answer and returns it, exactly where it can.
  def solver():
