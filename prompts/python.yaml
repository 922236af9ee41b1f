# MathChat with one strategy only: step by step, with Python.
extends: mathchat

strategy: |
  Go step by step, and don't make the steps too small. Leave the calculations to Python. Stop after each block and wait for its result. If you get an error or a result that can't be right, mend the code or the reasoning.
