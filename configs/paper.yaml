# The MathChat paper's main table: MATH test, level 5, without geometry (1,192 problems).
#   mathchat run paper --model NAME --base-url URL
name: paper
dataset:
  source: math
  split: test
  levels: [5]
  exclude_subjects: [geometry]
models:
  - name: gpt-4o
    base_url: https://api.openai.com/v1
    api_key_env: OPENAI_API_KEY
    temperature: 1
    price: {input: 2.5, output: 10}
methods: [vanilla, pot, program_synthesis, mathchat]
