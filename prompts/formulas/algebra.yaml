- name: Quadratic formula
  topic: Algebra
  formula: 'x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}'
  where: ax^2 + bx + c = 0 and a is not 0
  description: Gives both solutions of a second-degree equation from its coefficients.
  also:
    - solve a quadratic equation that does not factor
    - 'Solve for x: an equation with x squared'
    - Find the roots or zeros of a quadratic
    - 一元二次方程的求根公式
    - 解含有x平方的方程
- name: Discriminant
  topic: Algebra
  formula: D = b^2 - 4ac
  where: two real roots if D > 0, one if D = 0, none if D < 0
  description: Tells how many real roots a quadratic has without solving it.
  also:
    - when a quadratic has exactly one solution, a double root or no real solution
    - For what values of the constant does the equation have real, equal or no roots?
    - 判别式：方程有几个实数根
    - 参数取何值时方程有两个相等的实根或无实根
- name: Vieta's formulas for a quadratic
  topic: Algebra
  formula:
    - 'r + s = -\frac{b}{a}'
    - 'r s = \frac{c}{a}'
  where: r and s are the roots of ax^2 + bx + c
  description: The sum and the product of a quadratic's two roots, read from its coefficients.
  also:
    - Find the sum or product of the solutions of the equation
    - 韦达定理：两根之和与两根之积
    - 不解方程，求两个根的和与积
- name: Vertex of a parabola
  topic: Algebra
  formula:
    - 'h = -\frac{b}{2a}'
    - 'k = c - \frac{b^2}{4a}'
  where: y = ax^2 + bx + c turns at (h, k)
  description: Locates the maximum or minimum of a quadratic function, and its axis of symmetry.
  also:
    - the greatest height reached by a thrown ball
    - Find the highest or lowest point of a parabola's graph
    - 二次函数的顶点、对称轴与最值
    - 抛物线的最高点或最低点坐标
- name: Completing the square
  topic: Algebra
  formula: 'x^2 + bx = \left(x + \frac{b}{2}\right)^2 - \frac{b^2}{4}'
  description: Rewrites a quadratic as a perfect square plus a constant.
  also:
    - Put a quadratic expression into vertex form
    - 配方法
    - 把二次式写成完全平方加常数的形式
- name: Square of a binomial
  topic: Algebra
  formula:
    - (a + b)^2 = a^2 + 2ab + b^2
    - (a - b)^2 = a^2 - 2ab + b^2
  description: Expands the square of a sum or a difference of two terms.
  also:
    - the sum of the squares of two numbers from their sum and product
    - Multiply out a bracket that is squared
    - 完全平方公式
    - 两数和或差的平方展开
- name: Difference of squares
  topic: Algebra
  formula: a^2 - b^2 = (a - b)(a + b)
  description: Factors one perfect square minus another.
  also:
    - One number squared minus another number squared
    - 平方差公式
    - 两个数的平方相减，因式分解
- name: Sum and difference of cubes
  topic: Algebra
  formula:
    - a^3 + b^3 = (a + b)(a^2 - ab + b^2)
    - a^3 - b^3 = (a - b)(a^2 + ab + b^2)
  description: Factors two perfect cubes that are added or subtracted.
  also:
    - Factor x cubed plus or minus a cube
    - 立方和与立方差公式
    - 两个数的立方相加或相减，因式分解
- name: Cube of a binomial
  topic: Algebra
  formula: (a + b)^3 = a^3 + b^3 + 3ab(a + b)
  description: Expands the third power of a sum of two terms.
  also:
    - Multiply out a bracket that is cubed
    - 完全立方公式
    - 两数之和的三次方展开
- name: Factoring by completing a rectangle
  topic: Algebra
  formula: xy + ax + by + ab = (x + b)(y + a)
  description: Adds a constant so that a product term and two linear terms factor, to find integer pairs.
  also:
    - Simon's favourite factoring trick
    - Find all pairs of integers whose product and sum satisfy an equation
    - 分组分解求整数解
    - 两个整数的积与和满足的方程
- name: Laws of exponents
  topic: Algebra
  formula:
    - a^m a^n = a^{m + n}
    - (a^m)^n = a^{mn}
    - 'a^{-n} = \frac{1}{a^n}'
  where: a > 0
  description: How powers of the same base multiply, divide and are raised to a power.
  also:
    - Simplify a product or quotient of powers, or a negative exponent
    - 指数运算法则，同底数幂相乘
    - 幂的乘方、负指数怎样化简
- name: Fractional exponents
  topic: Algebra
  formula: 'a^{m/n} = \sqrt[n]{a^m}'
  where: a > 0
  description: A fraction in the exponent means taking a root.
  also:
    - Evaluate a number to the power of two thirds or one half
    - 分数指数幂与根式
    - 指数是分数时怎样计算
- name: Rationalising a denominator
  topic: Algebra
  formula: '\frac{1}{\sqrt{a} + \sqrt{b}} = \frac{\sqrt{a} - \sqrt{b}}{a - b}'
  where: a and b differ
  description: Removes square roots from the bottom of a fraction by multiplying by the conjugate.
  also:
    - Simplify a fraction that has a radical below the line
    - 分母有理化
    - 去掉分母中的根号
- name: Logarithm rules
  topic: Algebra
  formula:
    - '\log_b (xy) = \log_b x + \log_b y'
    - '\log_b (x^k) = k \log_b x'
    - 'b^{\log_b x} = x'
  where: x, y, b > 0 and b is not 1
  description: Logarithms turn products into sums and powers into multiples.
  also:
    - combine or split logs
    - Simplify a sum or difference of logs, or the log of a product
    - 对数的运算法则
    - 积、商、幂的对数，log 相加减
- name: Change of base
  topic: Algebra
  formula: '\log_b x = \frac{\ln x}{\ln b}'
  description: Rewrites a logarithm in another base.
  also:
    - Multiply or compare logs that have different bases
    - 对数换底公式
    - 底数不同的对数怎样计算
- name: Slope of a line
  topic: Algebra
  formula: 'm = \frac{y_2 - y_1}{x_2 - x_1}'
  description: The steepness of the straight line through two points, as rise over run.
  also:
    - gradient of a line
    - How steep is the line that passes through two given points?
    - 直线的斜率
    - 过两点的直线的倾斜程度
- name: Point-slope form
  topic: Algebra
  formula: y - y_1 = m(x - x_1)
  description: The equation of a straight line with a known slope through a known point.
  also:
    - Write the equation of the line through a point, or find its intercept
    - 直线的点斜式方程
    - 求过一点且斜率已知的直线方程
- name: Perpendicular lines
  topic: Algebra
  formula: m_1 m_2 = -1
  where: neither line is vertical; parallel lines have equal slopes
  description: Lines that meet at a right angle have slopes that are negative reciprocals.
  also:
    - Find the line perpendicular or parallel to a given line
    - 两直线垂直时斜率的关系
    - 与已知直线垂直或平行的直线
- name: Distance between two points
  topic: Algebra
  formula: 'd = \sqrt{(x_2 - x_1)^2 + (y_2 - y_1)^2}'
  description: How far apart two points of the coordinate plane are.
  also:
    - length of a segment from the coordinates of its ends
    - How far is one point from another, given their coordinates?
    - 两点间的距离公式
    - 已知两点坐标，求它们相距多远
- name: Midpoint
  topic: Algebra
  formula:
    - 'x = \frac{x_1 + x_2}{2}'
    - 'y = \frac{y_1 + y_2}{2}'
  description: The point halfway along a segment has the average of the end points' coordinates.
  also:
    - Which point lies exactly between two given points?
    - 线段的中点坐标
    - 两点正中间的位置
- name: Equation of a circle
  topic: Algebra
  formula: (x - h)^2 + (y - k)^2 = r^2
  where: centre (h, k) and radius r
  description: Describes a circle in coordinates by its centre and radius.
  also:
    - Find the centre and radius from an equation in x squared and y squared
    - 圆的标准方程：圆心与半径
    - 由方程求圆心坐标
- name: Arithmetic sequence
  topic: Algebra
  formula: a_n = a_1 + (n - 1)d
  where: common difference d
  description: Any term of a sequence that goes up or down by the same amount each step.
  also:
    - Each term is a fixed amount more than the last. What is the hundredth term?
    - 等差数列的通项公式
    - 每一项比前一项多同样的数，求第几项
- name: Arithmetic series
  topic: Algebra
  formula:
    - 'S = \frac{n(a_1 + a_n)}{2}'
    - '\sum_{k=1}^{n} k = \frac{n(n + 1)}{2}'
  description: The total of evenly spaced numbers, such as consecutive integers.
  also:
    - add up the first terms of an arithmetic progression
    - Add all the whole, odd or even numbers from one number up to another, and so on
    - 等差数列求和，前n项和
    - 连续自然数或奇数一直加下去的总和
- name: Geometric sequence
  topic: Algebra
  formula: a_n = a_1 r^{n - 1}
  where: common ratio r
  description: Any term of a sequence that is multiplied by the same factor each step.
  also:
    - Each term is double or triple the last. What is the tenth term?
    - 等比数列的通项公式
    - 每一项是前一项的相同倍数，求第几项
- name: Finite geometric series
  topic: Algebra
  formula: '\sum_{k=0}^{n-1} a r^k = a \frac{1 - r^n}{1 - r}'
  where: r is not 1
  description: The total of the first terms of a geometric progression.
  also:
    - adding amounts that double each time
    - Add the powers of two up to some last power
    - 等比数列求和，前n项和
    - 每天翻倍，若干天一共有多少
- name: Infinite geometric series
  topic: Algebra
  formula: '\sum_{k=0}^{\infty} a r^k = \frac{a}{1 - r}'
  where: r is between -1 and 1
  description: The total of endlessly many terms, each a fixed fraction of the one before.
  also:
    - total distance of a bouncing ball
    - A half plus a quarter plus an eighth and so on for ever
    - 无穷等比数列的和
    - 无限项依次减半，全部加起来是多少
- name: Compound interest
  topic: Algebra
  formula: 'A = P\left(1 + \frac{r}{n}\right)^{nt}'
  where: yearly rate r, compounded n times a year for t years
  description: The growth of savings or a debt when interest itself earns interest.
  also:
    - what a bank deposit or investment is worth after some years
    - Money is invested at a yearly rate, compounded monthly. What is the balance?
    - 复利：存款的本息和
    - 按年利率利滚利，几年后有多少钱
- name: Exponential growth and decay
  topic: Algebra
  formula: 'N = N_0 \cdot 2^{t/T}'
  where: T is the doubling time; for a half-life, negate the exponent
  description: A quantity that doubles or halves in equal periods of time.
  also:
    - bacteria multiplying, or the half-life of a radioactive sample
    - A population doubles, or a substance halves, every few hours. How much is there later?
    - 指数增长与衰减，半衰期
    - 细菌每隔一段时间翻倍，放射性物质剩余多少
- name: Direct and inverse variation
  topic: Algebra
  formula:
    - y = kx
    - 'z = \frac{k}{x}'
  where: y varies directly with x, and z inversely
  description: Quantities that are directly or inversely proportional keep a constant ratio or product.
  also:
    - One quantity varies inversely as another. Find its new value
    - 正比例与反比例
    - 一个量与另一个量成反比或成正比
- name: Cramer's rule
  topic: Algebra
  formula:
    - 'x = \frac{pd - bq}{ad - bc}'
    - 'y = \frac{aq - pc}{ad - bc}'
  where: ax + by = p and cx + dy = q
  description: Solves a system of two linear equations in two unknowns.
  also:
    - simultaneous equations
    - Find two unknown prices from two purchases
    - 二元一次方程组，克莱姆法则
    - 鸡兔同笼：两个未知数两个方程
