# The paper's four methods on the sample problems, against a server of your own. `mathchat init`
# starts from this one.
name: starter
dataset:
  source: sample
models:
  - name: my-model
    base_url: http://127.0.0.1:8080/v1
    temperature: 0.7
    max_tokens: 1024
methods: [vanilla, pot, program_synthesis, mathchat]
samples: 1
concurrency: 8
budget: {tokens: 1000000}
