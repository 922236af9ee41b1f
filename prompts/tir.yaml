# One turn in which code and its output alternate.
# Variables: problem, subject, and the method's marks: code_start, code_end, output_start, output_end.
# The marks are shown in use. Told of them in a sentence, a small model writes "output" into its code.
system: ''
opening: |
  Solve this problem by reasoning, with Python for the calculations. Print what you need. Each block of code is run for you, and its result follows it, like this:

  {{ code_start }}
  print(17 * 23)
  {{ code_end }}
  {{ output_start }}
  391
  {{ output_end }}

  Finish by putting your final answer in \boxed{}.

  Problem: {{ problem }}
# In place of an empty output.
no_output: The code ran and printed nothing. Use print() to see a value.
# In place of a long output. Variable: limit.
too_long: >-
  Warning: the output is too long (over {{ limit }} characters) and is not shown. Print less, or
  simplify the result first.
# After the outputs, when more blocks were written at once than are run. Variable: limit.
too_many: Only the first {{ limit }} blocks were run.
