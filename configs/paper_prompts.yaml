# The paper's comparison of prompts, on 50 level-5 problems a subject (300).
# The two-tools method needs WOLFRAM_ALPHA_APPID.
extends: paper
name: paper_prompts
dataset:
  per_subject: 50
methods:
  - mathchat
  - {label: two-tools, kind: mathchat, prompt: two_tools, tools: [python, wolfram]}
  - {label: python-only, kind: mathchat, prompt: python}
  - program_synthesis
  - pot
  - vanilla
  - {kind: few_shot, k: 3}
