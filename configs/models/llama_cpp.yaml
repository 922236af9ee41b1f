# llama.cpp's llama-server. Keep `concurrency` near its number of slots (-np).
base_url: http://127.0.0.1:8080/v1
supports_n: false
concurrency: 8
timeout: 1800
