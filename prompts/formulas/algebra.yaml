- name: Quadratic formula
  topic: Algebra
  formula: 'x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}'
  where: ax^2 + bx + c = 0 and a is not 0
  description: Gives both solutions of a second-degree equation from its coefficients.
  also: [solve a quadratic equation that does not factor, 一元二次方程的求根公式]
- name: Discriminant
  topic: Algebra
  formula: D = b^2 - 4ac
  where: two real roots if D > 0, one if D = 0, none if D < 0
  description: Tells how many real roots a quadratic has without solving it.
  also: ['when a quadratic has exactly one solution, a double root or no real solution', 判别式：方程有几个实数根]
- name: Vieta's formulas for a quadratic
  topic: Algebra
  formula:
    - 'r + s = -\frac{b}{a}'
    - 'r s = \frac{c}{a}'
  where: r and s are the roots of ax^2 + bx + c
  description: The sum and the product of a quadratic's two roots, read from its coefficients.
  also: [韦达定理：两根之和与两根之积]
- name: Vertex of a parabola
  topic: Algebra
  formula:
    - 'h = -\frac{b}{2a}'
    - 'k = c - \frac{b^2}{4a}'
  where: y = ax^2 + bx + c turns at (h, k)
  description: Locates the maximum or minimum of a quadratic function, and its axis of symmetry.
  also: [the greatest height reached by a thrown ball, 二次函数的顶点、对称轴与最值]
- name: Completing the square
  topic: Algebra
  formula: 'x^2 + bx = \left(x + \frac{b}{2}\right)^2 - \frac{b^2}{4}'
  description: Rewrites a quadratic as a perfect square plus a constant.
  also: [配方法]
- name: Square of a binomial
  topic: Algebra
  formula:
    - (a + b)^2 = a^2 + 2ab + b^2
    - (a - b)^2 = a^2 - 2ab + b^2
  description: Expands the square of a sum or a difference of two terms.
  also: [the sum of the squares of two numbers from their sum and product, 完全平方公式]
- name: Difference of squares
  topic: Algebra
  formula: a^2 - b^2 = (a - b)(a + b)
  description: Factors one perfect square minus another.
  also: [平方差公式]
- name: Sum and difference of cubes
  topic: Algebra
  formula:
    - a^3 + b^3 = (a + b)(a^2 - ab + b^2)
    - a^3 - b^3 = (a - b)(a^2 + ab + b^2)
  description: Factors two perfect cubes that are added or subtracted.
  also: [立方和与立方差公式]
- name: Cube of a binomial
  topic: Algebra
  formula: (a + b)^3 = a^3 + b^3 + 3ab(a + b)
  description: Expands the third power of a sum of two terms.
  also: [完全立方公式]
- name: Factoring by completing a rectangle
  topic: Algebra
  formula: xy + ax + by + ab = (x + b)(y + a)
  description: Adds a constant so that a product term and two linear terms factor, to find integer pairs.
  also: ['Simon''s favourite factoring trick', 分组分解求整数解]
- name: Laws of exponents
  topic: Algebra
  formula:
    - a^m a^n = a^{m + n}
    - (a^m)^n = a^{mn}
    - 'a^{-n} = \frac{1}{a^n}'
  where: a > 0
  description: How powers of the same base multiply, divide and are raised to a power.
  also: [指数运算法则，同底数幂相乘]
- name: Fractional exponents
  topic: Algebra
  formula: 'a^{m/n} = \sqrt[n]{a^m}'
  where: a > 0
  description: A fraction in the exponent means taking a root.
  also: [分数指数幂与根式]
- name: Rationalising a denominator
  topic: Algebra
  formula: '\frac{1}{\sqrt{a} + \sqrt{b}} = \frac{\sqrt{a} - \sqrt{b}}{a - b}'
  where: a and b differ
  description: Removes square roots from the bottom of a fraction by multiplying by the conjugate.
  also: [分母有理化]
- name: Logarithm rules
  topic: Algebra
  formula:
    - '\log_b (xy) = \log_b x + \log_b y'
    - '\log_b (x^k) = k \log_b x'
    - 'b^{\log_b x} = x'
  where: x, y, b > 0 and b is not 1
  description: Logarithms turn products into sums and powers into multiples.
  also: [combine or split logs, 对数的运算法则]
- name: Change of base
  topic: Algebra
  formula: '\log_b x = \frac{\ln x}{\ln b}'
  description: Rewrites a logarithm in another base.
  also: [对数换底公式]
- name: Slope of a line
  topic: Algebra
  formula: 'm = \frac{y_2 - y_1}{x_2 - x_1}'
  description: The steepness of the straight line through two points, as rise over run.
  also: [gradient of a line, 直线的斜率]
- name: Point-slope form
  topic: Algebra
  formula: y - y_1 = m(x - x_1)
  description: The equation of a straight line with a known slope through a known point.
  also: [直线的点斜式方程]
- name: Perpendicular lines
  topic: Algebra
  formula: m_1 m_2 = -1
  where: neither line is vertical; parallel lines have equal slopes
  description: Lines that meet at a right angle have slopes that are negative reciprocals.
  also: [两直线垂直时斜率的关系]
- name: Distance between two points
  topic: Algebra
  formula: 'd = \sqrt{(x_2 - x_1)^2 + (y_2 - y_1)^2}'
  description: How far apart two points of the coordinate plane are.
  also: [length of a segment from the coordinates of its ends, 两点间的距离公式]
- name: Midpoint
  topic: Algebra
  formula:
    - 'x = \frac{x_1 + x_2}{2}'
    - 'y = \frac{y_1 + y_2}{2}'
  description: The point halfway along a segment has the average of the end points' coordinates.
  also: [线段的中点坐标]
- name: Equation of a circle
  topic: Algebra
  formula: (x - h)^2 + (y - k)^2 = r^2
  where: centre (h, k) and radius r
  description: Describes a circle in coordinates by its centre and radius.
  also: [圆的标准方程：圆心与半径]
- name: Arithmetic sequence
  topic: Algebra
  formula: a_n = a_1 + (n - 1)d
  where: common difference d
  description: Any term of a sequence that goes up or down by the same amount each step.
  also: [等差数列的通项公式]
- name: Arithmetic series
  topic: Algebra
  formula:
    - 'S = \frac{n(a_1 + a_n)}{2}'
    - '\sum_{k=1}^{n} k = \frac{n(n + 1)}{2}'
  description: The total of evenly spaced numbers, such as consecutive integers.
  also: [add up the first terms of an arithmetic progression, 等差数列求和，前n项和]
- name: Geometric sequence
  topic: Algebra
  formula: a_n = a_1 r^{n - 1}
  where: common ratio r
  description: Any term of a sequence that is multiplied by the same factor each step.
  also: [等比数列的通项公式]
- name: Finite geometric series
  topic: Algebra
  formula: '\sum_{k=0}^{n-1} a r^k = a \frac{1 - r^n}{1 - r}'
  where: r is not 1
  description: The total of the first terms of a geometric progression.
  also: [adding amounts that double each time, 等比数列求和，前n项和]
- name: Infinite geometric series
  topic: Algebra
  formula: '\sum_{k=0}^{\infty} a r^k = \frac{a}{1 - r}'
  where: r is between -1 and 1
  description: The total of endlessly many terms, each a fixed fraction of the one before.
  also: [total distance of a bouncing ball, 无穷等比数列的和]
- name: Compound interest
  topic: Algebra
  formula: 'A = P\left(1 + \frac{r}{n}\right)^{nt}'
  where: yearly rate r, compounded n times a year for t years
  description: The growth of savings or a debt when interest itself earns interest.
  also: [what a bank deposit or investment is worth after some years, 复利：存款的本息和]
- name: Exponential growth and decay
  topic: Algebra
  formula: 'N = N_0 \cdot 2^{t/T}'
  where: T is the doubling time; for a half-life, negate the exponent
  description: A quantity that doubles or halves in equal periods of time.
  also: ['bacteria multiplying, or the half-life of a radioactive sample', 指数增长与衰减，半衰期]
- name: Direct and inverse variation
  topic: Algebra
  formula:
    - y = kx
    - 'z = \frac{k}{x}'
  where: y varies directly with x, and z inversely
  description: Quantities that are directly or inversely proportional keep a constant ratio or product.
  also: [正比例与反比例]
- name: Cramer's rule
  topic: Algebra
  formula:
    - 'x = \frac{pd - bq}{ad - bc}'
    - 'y = \frac{aq - pc}{ad - bc}'
  where: ax + by = p and cx + dy = q
  description: Solves a system of two linear equations in two unknowns.
  also: [simultaneous equations, 二元一次方程组，克莱姆法则]
