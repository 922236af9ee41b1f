- name: Quadratic formula
  topic: Algebra
  formula: 'x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}'
  where: ax^2 + bx + c = 0 and a is not 0
  description: Gives both solutions of a second-degree equation from its coefficients.
  also:
    - solve a quadratic equation that does not factor
    - 'Solve for x: an equation with x squared'
    - Find the roots or zeros of a quadratic
    - Which values of x satisfy a quadratic equation?
    - the larger or positive solution, in radical form
    - 一元二次方程的求根公式
    - 解含有x平方的方程
    - 求二次方程的根或解
- name: Discriminant
  topic: Algebra
  formula: D = b^2 - 4ac
  where: two real roots if D > 0, one if D = 0, none if D < 0
  description: Tells how many real roots a quadratic has without solving it.
  also:
    - when a quadratic has exactly one solution, a double root or no real solution
    - For what values of the constant does the equation have real, equal or no roots?
    - Does the parabola touch, cross or miss the horizontal axis?
    - a line is tangent to a parabola, or the roots are distinct or nonreal
    - 判别式：方程有几个实数根
    - 参数取何值时方程有两个相等的实根或无实根
    - 抛物线与x轴有几个交点
    - 方程有实根时求参数的取值范围
- name: Vieta's formulas for a quadratic
  topic: Algebra
  formula:
    - 'r + s = -\frac{b}{a}'
    - 'r s = \frac{c}{a}'
  where: r and s are the roots of ax^2 + bx + c
  description: The sum and the product of a quadratic's two roots, read from its coefficients.
  also:
    - Find the sum or product of the solutions of the equation
    - The roots of a quadratic are r and s. Find an expression in them, or the other root
    - 韦达定理：两根之和与两根之积
    - 不解方程，求两个根的和与积
    - 已知方程的一个根，求另一个根；根与系数的关系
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
    - the price that maximises revenue or profit
    - What is the least or greatest value of a quadratic expression?
    - 二次函数的顶点、对称轴与最值
    - 抛物线的最高点或最低点坐标
    - 售价定为多少时利润最大
    - 抛出的物体能达到的最大高度
- name: Completing the square
  topic: Algebra
  formula: 'x^2 + bx = \left(x + \frac{b}{2}\right)^2 - \frac{b^2}{4}'
  description: Rewrites a quadratic as a perfect square plus a constant.
  also:
    - Put a quadratic expression into vertex form
    - Write it as a binomial squared plus a number
    - Which constant makes the trinomial a perfect square?
    - 配方法
    - 把二次式写成完全平方加常数的形式
    - 化为顶点式；加上什么数成为完全平方式
- name: Square of a binomial
  topic: Algebra
  formula:
    - (a + b)^2 = a^2 + 2ab + b^2
    - (a - b)^2 = a^2 - 2ab + b^2
  description: Expands the square of a sum or a difference of two terms.
  also:
    - the sum of the squares of two numbers from their sum and product
    - Multiply out a bracket that is squared
    - a plus b, all squared
    - 完全平方公式
    - 两数和或差的平方展开
    - 已知两数的和与积，求它们的平方和
- name: Difference of squares
  topic: Algebra
  formula: a^2 - b^2 = (a - b)(a + b)
  description: Factors one perfect square minus another.
  also:
    - One number squared minus another number squared
    - the product of the sum and the difference of two numbers
    - a shortcut for subtracting the squares of neighbouring numbers
    - 平方差公式
    - 两个数的平方相减，因式分解
    - 两数和乘两数差的简便计算
- name: Sum and difference of cubes
  topic: Algebra
  formula:
    - a^3 + b^3 = (a + b)(a^2 - ab + b^2)
    - a^3 - b^3 = (a - b)(a^2 + ab + b^2)
  description: Factors two perfect cubes that are added or subtracted.
  also:
    - Factor x cubed plus or minus a cube
    - From the sum and product of two numbers, find the sum of their cubes
    - 立方和与立方差公式
    - 两个数的立方相加或相减，因式分解
    - 已知两数的和与积，求立方和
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
    - indices, a zero exponent, and a power of a power
    - multiplying or dividing powers with the same base
    - 指数运算法则，同底数幂相乘
    - 幂的乘方、负指数怎样化简
    - 同底数幂相除，积的乘方，零次幂
- name: Fractional exponents
  topic: Algebra
  formula: 'a^{m/n} = \sqrt[n]{a^m}'
  where: a > 0
  description: A fraction in the exponent means taking a root.
  also:
    - Evaluate a number to the power of two thirds or one half
    - Write a cube root or a fourth root as a rational power
    - 分数指数幂与根式
    - 指数是分数时怎样计算
    - 把根式写成幂的形式
- name: Rationalising a denominator
  topic: Algebra
  formula: '\frac{1}{\sqrt{a} + \sqrt{b}} = \frac{\sqrt{a} - \sqrt{b}}{a - b}'
  where: a and b differ
  description: Removes square roots from the bottom of a fraction by multiplying by the conjugate.
  also:
    - Simplify a fraction that has a radical below the line
    - one over a sum or difference of square roots, or a surd in the denominator
    - 分母有理化
    - 去掉分母中的根号
    - 化简分母含二次根式的式子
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
    - Write several logarithms as a single logarithm
    - Solve an equation in which logs are added
    - 对数的运算法则
    - 积、商、幂的对数，log 相加减
    - 对数式的化简与求值
- name: Change of base
  topic: Algebra
  formula: '\log_b x = \frac{\ln x}{\ln b}'
  description: Rewrites a logarithm in another base.
  also:
    - Multiply or compare logs that have different bases
    - Compute a logarithm to any base on a calculator that has only natural logs
    - 对数换底公式
    - 底数不同的对数怎样计算
    - 用常用对数或自然对数表示其他底的对数
