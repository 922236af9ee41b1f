"""Finding the answer and the code in a reply.

`final_answer` skips the `thinking`, takes the boxes or else `statements`, and heeds `withdrawals`.
"""
