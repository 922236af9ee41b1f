# DeepSeek. It gives one reply a request.
base_url: https://api.deepseek.com/v1
api_key_env: DEEPSEEK_API_KEY
supports_n: false
