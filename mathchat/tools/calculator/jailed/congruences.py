"""Solves one polynomial congruence, such as 3x ≡ 1 (mod 7)."""

import re

import sympy as sp
from sympy.ntheory.residue_ntheory import polynomial_congruence

from .reader import read
from .vocabulary import ReadError

_EQUALS = r"(?:≡|\\equiv|=)"
_MODULO = r"(?:\\[pb]?mod|(?<![a-z])mod(?:ulo)?)"
_ANY = re.compile(rf"{_EQUALS}.*{_MODULO}", re.DOTALL)
_ONE = re.compile(rf"([^=≡]+){_EQUALS}([^=≡]+?)(?:\(\s*{_MODULO}(.+)\)|{_MODULO}([^=≡]+))")


def solve_congruence(text: str, names: list[str]) -> tuple[str, str] | None:
    """The residues as text and as LaTeX, both empty if there are none. None for other requests."""
    if not _ANY.search(text):
        return None
    found = _ONE.fullmatch(text.strip("$ "))
    if not found or text.count("mod") > 1:
        raise ReadError("give one congruence at a time, as in: 3x = 1 (mod 7)")
    gap, modulus = read(found[1], names) - read(found[2], names), read(found[3] or found[4])
    if not (modulus.is_Integer and modulus > 0):
        raise ReadError("the modulus must be a positive integer")
    if gap.is_Integer:
        holds = bool(gap % modulus == 0)
        return str(holds), sp.latex(holds)
    unknowns = gap.free_symbols
    if len(unknowns) != 1 or not gap.is_polynomial() or sp.Poly(gap).domain != sp.ZZ:
        raise ReadError("a congruence must be a polynomial in one unknown with whole coefficients")
    (x,) = unknowns
    residues = ", ".join(map(str, polynomial_congruence(gap, int(modulus))))
    if not residues:
        return "", ""
    return (
        f"{x} ≡ {residues} (mod {modulus})",
        rf"{sp.latex(x)} \equiv {residues} \pmod{{{modulus}}}",
    )
