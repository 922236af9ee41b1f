"""Other wordings of each kind of error, and look-alikes that must not lead to a score.

They are model-written, after the manner of hosted services.
"""

import json

import pytest

from mathchat.errors import FatalError
from mathchat.models.served.errors import UNSUPPORTED, ErrorResponse
from mathchat.models.spec import build_model
from mathchat.models.types import Crowded, Filtered

WORDINGS = {
    "overflow": [
        (
            400,
            "The input token count (1200000) exceeds the maximum number of tokens allowed "
            "(1048576).",
        ),
        (400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, "Range of input length should be [1, 30720]"),
        (
            400,
            "Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 "
            "maximum context length",
        ),
        (
            400,
            "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
        ),
        (400, "Your request exceeded model token limit: 8192"),
        (400, "Input is too long for requested model."),
        (400, "Please reduce the length of the messages or completion."),
        (400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192."),
        (400, "The input (9000 tokens) is longer than the model's context length (8192 tokens)."),
        (
            400,
            "Trying to keep the first 9000 tokens when context the overflows. However, the "
            "model is loaded with context length of only 4096 tokens",
        ),
        (400, "total tokens (8050) exceed the limit of 8000 for this deployment"),
        (400, "max_tokens (8000) plus prompt (50) is above the window of 8000 tokens"),
        (400, "Sequence too long: 8050 tokens requested, 8000 available"),
        (
            400,
            "requested 8050 tokens (50 prompt + 8000 completion), but the model supports at "
            "most 8000",
        ),
        (422, "Input validation error: `inputs` must have less than 4096 tokens. Given: 5000"),
    ],
    "no score": [
        (
            400,
            "max_tokens is too large: 8000. This model supports at most 4096 completion "
            "tokens, whereas you provided 8000.",
        ),
        (400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
        (
            400,
            "Invalid 'messages[1].content': string too long. Expected a string with maximum "
            "length 10485760, but got a string with length 11000000",
        ),
        (
            400,
            "Invalid 'messages[2].tool_calls[0].id': string too long. Expected a string with "
            "maximum length 40, but got a string with length 46 instead.",
        ),
        (400, "'messages.2.tool_call_id' length must be at most 40 characters"),
        (
            413,
            "Request too large for model on tokens per minute (TPM): Limit 6000, Requested "
            "9000, please reduce your message size",
        ),
        (400, "context deadline exceeded"),
        (500, "context deadline exceeded"),
        (400, "Post upstream: context canceled"),
        (400, "Could not complete request: max_tokens must be positive"),
        (400, "You have reached your daily output token limit"),
        (403, "Your account was flagged and suspended"),
        (400, "Unknown parameter: 'safety_settings'"),
        (500, "Failed to parse tool call arguments as JSON: parse error at line 1"),
    ],
    "crowded": [
        (400, "Context size has been exceeded."),
        (503, "context window exhausted: all slots busy"),
        (500, "decode: failed to find a memory slot for batch of size 512"),
        (500, "shared context of 8192 tokens is full; context size exceeded"),
        (500, "Not enough KV blocks to continue"),
    ],
    "cut": [
        (400, "Output token limit hit before a message could be produced"),
        (400, "Generation stopped: max_output_tokens exhausted while reasoning"),
        (
            400,
            "The model ran out of tokens before it could complete the response. Increase "
            "max_completion_tokens.",
        ),
        (400, "Response incomplete: max_tokens reached"),
    ],
    "filter": [
        (400, "Request blocked by the content safety service"),
        (400, "This request violates our content policies"),
        (400, "Content Exists Risk"),
        (400, "The prompt was rejected for violating the acceptable use policy"),
        (400, "Output blocked by content filtering policy"),
        (400, "The request was rejected because it was considered high risk"),
        (403, "Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_BIO"),
    ],
    "wait": [
        (429, "Quota exceeded for quota metric 'requests' and limit 'requests per minute'"),
        (429, "Requests have exceeded token rate limit. Please retry after 6 seconds."),
        (429, "Please try again in 350ms. Visit billing to add a payment method"),
    ],
    "stop": [
        (429, "You exceeded your current quota, please check your plan and billing details."),
    ],
    "parameter": [
        (400, "reasoning_effort is not a valid parameter for this model"),
        (400, "Invalid parameter: seed"),
        (400, "This model does not take 'temperature'"),
        (400, "temperature is fixed for this model and must be omitted"),
    ],
    "tool call": [
        (400, "Tool call validation failed: parameters for tool python did not match schema"),
        (400, "The model generated a tool call that could not be parsed"),
    ],
}


def kinds_of(status, message):
    body = {"error": {"message": message, "type": "invalid_request_error", "code": status}}
    refusal = ErrorResponse(build_model("m"), status, json.dumps(body))
    error = refusal.as_failure()
    holds = {
        "cut": refusal.ran_out_of_tokens,
        "tool call": refusal.is_bad_tool_call,
        "overflow": refusal.is_overflow,
        "filter": isinstance(error, Filtered),
        "crowded": isinstance(error, Crowded),
        "stop": isinstance(error, FatalError),
        "wait": getattr(error, "rate_limited", False),
        "parameter": refusal.named(["seed", "temperature", "reasoning_effort"])
        and refusal.says(UNSUPPORTED),
    }
    return [kind for kind in holds if holds[kind]]


@pytest.mark.parametrize("kind", WORDINGS)
def test_each_wording_is_known_for_what_it_is(kind):
    for status, message in WORDINGS[kind]:
        kinds = kinds_of(status, message)
        if kind == "no score":
            assert not {"cut", "tool call", "overflow", "filter"} & set(kinds), message
        else:
            assert kinds[:1] == [kind], message
