# Does spending more at test time beat a conversation? The report plots accuracy against tokens.
#   mathchat run scaling --model NAME --base-url URL --dataset math500 --dry-run
name: scaling
dataset:
  source: sample
models:
  - name: my-model
    base_url: http://127.0.0.1:8080/v1
    temperature: 0.7
    max_tokens: 1024
methods:
  - vanilla
  - mathchat
  - critic
  - {kind: vote, method: vanilla, grid: {n: [4, 16]}}
  - {label: vote of mathchat, kind: vote, method: mathchat, n: 4}
  - {kind: best_of_n, method: vanilla, reward: judge, grid: {n: [4, 16]}}
  - {kind: beam, candidates: 4, max_depth: 8, grid: {width: [1, 4]}}
  - {kind: mcts, candidates: 4, max_depth: 8, grid: {rollouts: [2, 8, 32]}}
concurrency: 16
budget: {tokens: 10000000}
