# MathChat for small models, which take a bare output for a new problem. Each output is labelled,
# and followed by a reminder to finish.
extends: mathchat

result: |
  Running your code gave:
  {{ output }}

  If that answers the problem, state it in \boxed{} with no more code. Otherwise, go on.
