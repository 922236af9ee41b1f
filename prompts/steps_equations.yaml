# Search steps for the generated equations. The texts are short, as a CPU reads every token.
extends: steps
system: |
  Work out the problem in Python. Then box the result.
opening: |
  {{ problem }}
next_step: |
  Output: {{ output }}
last_step: |
  Output: {{ output }}
demonstrations: |
  === problem
  Add 65 to the product of 14 and 6.
  === step
  ```python
  print(14 * 6 + 65)
  ```
  === output
  149
  === step
  The answer is \boxed{149}.
  === problem
  Divide the sum of 70 and 62 by 11.
  === step
  ```python
  print((70 + 62) / 11)
  ```
  === output
  12.0
  === step
  The answer is \boxed{12}.
  === problem
  Solve x/10 + 60 = 67 for x.
  === step
  ```python
  print((67 - 60) * 10)
  ```
  === output
  70
  === step
  The answer is \boxed{70}.
  === problem
  Solve 12x + 70 = 106 for x.
  === step
  ```python
  print((106 - 70) / 12)
  ```
  === output
  3.0
  === step
  The answer is \boxed{3}.
