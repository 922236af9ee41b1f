# Step-by-step search (mcts and beam). Variables: problem, subject, and after a step its output.
system: |
  You solve maths problems with Python, one step at a time. Each reply is one short ```python block, which is run for you. Variables carry over between blocks. When the outputs show the answer, reply with no code and give it in \boxed{}.
opening: |
  Problem: {{ problem }}

  Write one ```python block that works on this and prints its result. Explain in comments. You may use sympy.
next_step: |
  {% if output %}
  Output:
  {{ output }}
  {% else %}
  Nothing was printed.
  {% endif %}

  If that settles the problem, give the final answer in \boxed{}. If not, write the next block.
# Sent in place of next_step when max_depth leaves room for only one more step.
last_step: |
  {% if output %}
  Output:
  {{ output }}
  {% else %}
  Nothing was printed.
  {% endif %}

  Write no more code. Give the final answer in \boxed{}.
# The option `demonstrations: N` shows the first N of these as earlier turns of the conversation.
demonstrations: |
  === problem
  Solve 4x + 9 = 61 for x.
  === step
  ```python
  # Take 9 from both sides, then divide by 4.
  from sympy import Rational
  x = Rational(61 - 9, 4)
  print(x)
  ```
  === output
  13
  === step
  The answer is \boxed{13}.
  === problem
  How much larger is the sum of the divisors of 45 than 45 itself?
  === step
  ```python
  # List the divisors of 45.
  divisors = [d for d in range(1, 46) if 45 % d == 0]
  print(divisors)
  ```
  === output
  [1, 3, 5, 9, 15, 45]
  === step
  ```python
  # Add them up and take away 45.
  print(sum(divisors) - 45)
  ```
  === output
  33
  === step
  The answer is \boxed{33}.
  === problem
  Two of 5 red and 3 blue pens are picked at random. What is the probability that both are red?
  === step
  ```python
  # Divide the red pairs by all the pairs.
  from sympy import binomial
  print(binomial(5, 2) / binomial(8, 2))
  ```
  === output
  5/14
  === step
  The answer is \boxed{\frac{5}{14}}.
