"""The paper's problems by subject."""

PAPER_COUNTS = {
    "Algebra": 307,
    "Counting & Probability": 123,
    "Intermediate Algebra": 280,
    "Number Theory": 154,
    "Prealgebra": 193,
    "Precalculus": 135,
}
