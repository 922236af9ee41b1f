"""`python -m mathchat_eval` is the `mathchat` command."""

from mathchat_eval.cli import main

if __name__ == "__main__":
    main()
