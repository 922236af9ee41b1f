"""Values for the letters of geometric and analytic formulas, measured from random figures."""

# ruff: noqa: C408
import math

import numpy as np
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.spatial import ConvexHull

dist = math.dist
rng = np.random.default_rng(7)


def angle(p, vertex, q):
    turn = math.atan2(*(p - vertex)[::-1]) - math.atan2(*(q - vertex)[::-1])
    return abs(math.remainder(turn, math.tau))


def size(*points):
    """The area or volume of the points' hull."""
    return ConvexHull(np.array(points, float)).volume


def ring(radius, angles):
    return [radius * np.array([math.cos(t), math.sin(t)]) for t in angles]


def crossing(p, q, r, s):
    return p + np.linalg.solve(np.array([q - p, r - s]).T, r - p)[0] * (q - p)


def gap(point, *spanning):
    """The distance from a point to the line or plane through some others."""
    origin, *others = np.array(spanning, float)
    return np.linalg.lstsq((np.array(others) - origin).T, point - origin)[1][0] ** 0.5


def turned(radius, start, end):
    """The volume and the curved area of the solid that a profile sweeps out."""
    xs = start + (end - start) * (1 - np.cos(np.linspace(0, math.pi, 40_001))) / 2
    rs = radius(xs)
    middle = (rs[1:] + rs[:-1]) / 2
    slant = np.hypot(np.diff(xs), np.diff(rs))
    return math.pi * middle**2 @ np.diff(xs), math.tau * middle @ slant


def column(vector):
    return str(vector.tolist())


def numbered(letter, values):
    return {f"{letter}_{i}": value for i, value in enumerate(values, 1)}


R = 2.5
A, B, C, D = ring(R, [0.3, 1.9, 3.4, 5.2])
a, b, c = dist(B, C), dist(C, A), dist(A, B)
corners = numbered("x", [A[0], B[0], C[0]]) | numbered("y", [A[1], B[1], C[1]])
bisector = (B - A) / c + (C - A) / b
foot = crossing(A, A + bisector, B, C)
incentre = crossing(A, foot, B, B + (A - B) / c + (C - B) / a)
triangle = (
    dict(a=a, b=b, c=c, s=(a + b + c) / 2, K=size(A, B, C), R=R, h=gap(C, A, B))
    | dict(A=angle(B, A, C), B=angle(A, B, C), C=angle(A, C, B), r=gap(incentre, A, B))
    | dict(m=dist(B, foot), n=dist(foot, C), d=dist(A, foot))
    | corners
)
right = dict(a=a, b=dist(B, -C), c=2 * R, A=angle(B, -C, C))
sides = dict(a=c, b=a, c=dist(C, D), d=dist(D, A))
cyclic = sides | dict(p=b, q=dist(B, D), s=sum(sides.values()) / 2, K=size(A, B, C, D))
P = crossing(A, C, B, D)
X, Y, Z = ring(R, np.arange(3) * math.tau / 3)
heptagon = ring(R, np.arange(7) * math.tau / 7)
arc = np.array(ring(R, np.linspace(0, 1.2, 5000)))
disc = ConvexHull(ring(R, np.linspace(0, math.tau, 20_000)))
u, v, w = rng.normal(size=(3, 3))
solid = ConvexHull(rng.normal(size=(30, 3)))
edges = {frozenset(face) - {corner} for face in solid.simplices for corner in face}
box = np.array([(x, y, z) for x in (0, 2) for y in (0, 3) for z in (0, 7)])
skewed = [i * u + j * v + k * w for i in (0, 1) for j in (0, 1) for k in (0, 1)]
ball = turned(lambda x: np.sqrt(np.maximum(R**2 - x**2, 0)), -R, R)
cone = turned(lambda x: R * x / 4, 0, 4)
can = turned(lambda x: R + 0 * x, 0, 4)
on_ellipse = np.array([5 * math.cos(1), 2 * math.sin(1)])
on_hyperbola = np.array([5 * math.cosh(1), 2 * math.sinh(1)])
two_points = dict(x_1=A[0], y_1=A[1], x_2=B[0], y_2=B[1])
slope, intercept = np.polyfit([A[0], B[0]], [A[1], B[1]], 1)
normal = np.cross(v, w)


def focal(point, combine):
    """The c for which the point's distances to the foci combine to 10."""
    return brentq(lambda c: combine(dist(point, (-c, 0)), dist(point, (c, 0))) - 10, 1, 6)


# The function f of the calculus rules is x^3 - 3x + 2, and g is x^2 - 1 + ln x.
def f(x):
    return x**3 - 3 * x + 2


CURVES = {
    "f'(g(x))": "(3 g(x)^2 - 3)",
    "f(g(x))": "(g(x)^3 - 3 g(x) + 2)",
    **{f"f({x})": f"(({x})^3 - 3({x}) + 2)" for x in ("x", "a", "b", "x + h")},
    **{f"f'({x})": f"(3 {x}^2 - 3)" for x in "xac"},
    "g(x)": "(x^2 - 1 + ln(x))",
    "g'(x)": "(2x + 1/x)",
}
RULES = (
    "Definition of the derivative",
    "Product rule",
    "Quotient rule",
    "Chain rule",
    "Fundamental theorem of calculus",
    "Integration by parts",
    "Integration by substitution",
)
tangent = np.polyfit([2 - 1e-5, 2 + 1e-5], [f(2 - 1e-5), f(2 + 1e-5)], 1)
xs = np.linspace(2, 3, 20_001)
span = CURVES | dict(a=2, b=3)

FIGURES = {
    **dict.fromkeys(("Area of a triangle", "Heron's formula"), triangle),
    **dict.fromkeys(("Inradius", "Circumradius"), triangle),
    **dict.fromkeys(("Angle bisector theorem", "Stewart's theorem", "Shoelace formula"), triangle),
    **dict.fromkeys(("Law of sines", "Law of cosines"), triangle),
    **dict.fromkeys(("Pythagorean theorem", "Ratios in a right triangle"), right),
    **dict.fromkeys(("Ptolemy's theorem", "Brahmagupta's formula"), cyclic),
    **dict.fromkeys(RULES, CURVES),
    "Length of a median": triangle | dict(m=dist(A, (B + C) / 2)),
    "Centroid": corners | dict(zip("xy", crossing(A, (B + C) / 2, B, (A + C) / 2), strict=True)),
    "Special right triangles": dict(
        a=dist(X, (X + Y) / 2), b=gap(Z, X, Y), c=dist(X, Z), s=3, d=dist((0, 0), (3, 3))
    ),
    "Equilateral triangle": dict(a=dist(X, Y), h=gap(Z, X, Y), K=size(X, Y, Z)),
    "Similar figures": dict(
        k=3, K_1=size(A, B, C), K_2=size(3 * A, 3 * B, 3 * C), V_1=size(*box), V_2=size(*3 * box)
    ),
    "Angles of a polygon": dict(n=7, S=7 * math.degrees(angle(*heptagon[:3]))),
    "Area of a trapezoid": dict(a=7, b=3, h=4, K=size((0, 0), (7, 0), (1, 4), (4, 4))),
    "Area of a rhombus": dict(p=6, q=10, K=size((3, 0), (-3, 0), (0, 5), (0, -5))),
    "Area of a regular polygon": dict(n=7, a=dist(*heptagon[:2]), K=size(*heptagon)),
    "Circle": dict(r=R, C=disc.area, K=disc.volume),
    "Arc and sector": dict(r=R, theta=1.2, L=sum(map(dist, arc, arc[1:])), K=size((0, 0), *arc)),
    "Inscribed angle": dict(alpha=angle(A, C, B), theta=1.6),
    "Chord length": dict(r=R, L=c, d=gap(np.zeros(2), A, B)),
    "Power of a point": dict(PA=dist(P, A), PB=dist(P, C), PC=dist(P, B), PD=dist(P, D)),
    "Pick's theorem": dict(K=size((0, 0), (4, 0), (0, 4)), N=3, B=12),
    "Distance from a point to a line": dict(
        a=slope, b=-1, c=intercept, x_0=C[0], y_0=C[1], d=gap(C, A, B)
    ),
    "Rectangular box": dict(
        a=2, b=3, c=7, V=size(*box), S=ConvexHull(box).area, d=dist(box[0], box[-1])
    ),
    "Cylinder": dict(r=R, h=4, V=can[0], S=can[1] + 2 * disc.volume),
    "Cone": dict(r=R, h=4, V=cone[0], L=cone[1]),
    "Sphere": dict(r=R, V=ball[0], S=ball[1]),
    "Pyramid": dict(B=6, h=5, V=size(*box[::2], (1, 1, 5))),
    "Euler's polyhedron formula": dict(V=len(solid.vertices), E=len(edges), F=len(solid.simplices)),
    "Slope of a line": two_points | dict(m=slope),
    "Point-slope form": two_points | dict(m=slope, x=B[0], y=B[1]),
    "Perpendicular lines": dict(m_1=math.tan(0.4), m_2=math.tan(0.4 + math.pi / 2)),
    "Distance between two points": two_points | dict(d=c),
    "Midpoint": two_points | dict(zip("xy", crossing(A, B, 0 * A, A + B), strict=True)),
    "Equation of a circle": dict(h=1, k=-2, r=R, x=1 + A[0], y=A[1] - 2),
    "Ellipse": dict(
        a=5, b=2, x=on_ellipse[0], y=on_ellipse[1], c=focal(on_ellipse, np.add),
        K=size(*disc.points * (5, 2) / R),
    ),
    "Hyperbola": dict(
        a=5, b=2, x=on_hyperbola[0], y=on_hyperbola[1], c=focal(on_hyperbola, np.subtract)
    ),
    "Focus and directrix": dict(p=2, x=3, y=brentq(lambda y: dist((3, y), (0, 2)) - y - 2, 0, 9)),
    "Degrees and radians": dict(d=37, theta=math.radians(37)),
    "Period of a sinusoid": dict(b=3, T=brentq(lambda x: math.sin(3 * x), 1.5, 2.5)),
    "Polar coordinates": dict(x=3, y=4, r=5, theta=math.atan2(4, 3)),
    "Spherical coordinates": dict(
        x=2, y=3, z=6, rho=7, theta=math.atan2(3, 2), phi=math.atan2(math.hypot(2, 3), 6)
    ),
    "Dot product": {
        r"\lvert u \rvert": np.linalg.norm(u),
        r"\lvert v \rvert": np.linalg.norm(v),
        "theta": math.atan2(np.linalg.norm(np.cross(u, v)), u @ v),
    } | numbered("u", u) | numbered("v", v),
    "Cross product": {r"u \times v": column(np.cross(u, v))} | numbered("u", u) | numbered("v", v),
    "Vector projection": {
        r"u \cdot v": u @ v, r"v \cdot v": v @ v, "v": column(v),
        "p": column(v * np.linalg.lstsq(v[:, None], u)[0]),
    },
    "Scalar triple product": {r"u \cdot (v \times w)": u @ normal, "V": size(*skewed)},
    "Distance from a point to a plane": dict(
        zip(["a", "b", "c", "x_0", "y_0", "z_0"], [*normal, *u], strict=True),
        d=-normal @ (1, 1, 1), D=gap(u, np.ones(3), 1 + v, 1 + w),
    ),
    "Rotation matrix": dict(
        theta=0.7, R=str(np.array(ring(1, [0.7, 0.7 + math.pi / 2])).T.tolist())
    ),
    "Tangent line": CURVES | dict(a=2, x=5, y=np.polyval(tangent, 5)),
    "Newton's method": CURVES | dict(a=2, b=np.roots(tangent)[0]),
    "Critical points": CURVES | dict(c=min(np.linspace(0, 2, 201), key=f)),
    "Mean value theorem": span | dict(c=brentq(lambda x: 3 * x**2 - 3 - f(3) + f(2), 2, 3)),
    "L'Hôpital's rule": {"f(x)": "(x^3 - 1)", "f'(x)": "(3x^2)", r"\to a": r"\to 1"}
    | {name: CURVES[name] for name in ("g(x)", "g'(x)")},
    "Area between curves": span | dict(K=quad(lambda x: f(x) - x**2 + 1 - math.log(x), 2, 3)[0]),
    "Volume of revolution": span | dict(V=turned(f, 2, 3)[0]),
    "Length of a curve": {"f'(x)": "(2x)", "a": 2, "b": 3}
    | dict(L=np.hypot(np.diff(xs), np.diff(xs**2)).sum()),
    "Average value of a function": span | dict(m=f((xs[1:] + xs[:-1]) / 2).mean()),
    "Taylor series": {"f^{(k)}(a)": "(2^k e^(2a))", "f(x)": "e^(2x)"},
    "Ratio test": {"a_{n+1}": "((n + 1)/3^(n + 1))", "a_n": "(n/3^n)", "L": 1 / 3},
}  # fmt: skip
