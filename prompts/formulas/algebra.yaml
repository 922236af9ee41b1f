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
  examples:
    - Solve 3x^2 - 4x - 5 = 0.
    - Find every t with t^2 + 6t = 11.
    - A garden is 4 m longer than wide and covers 50 square metres. Find its width.
    - 求方程 x² - 7x + 4 = 0 的解
    - 二次方程不能因式分解时怎样求未知数？
    - Which values of $n$ make $2n^2 - 9n + 3$ vanish?
    - Where does $y = x^2 + 5x - 2$ cross the x-axis?
    - 一个数的平方比它的3倍多5，求这个数
    - What numbers make $5y^2+2y-1$ equal to zero?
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
  examples:
    - For what c does 2x^2 + 6x + c = 0 have a repeated root?
    - Does 5x^2 - 2x + 3 = 0 have any real solutions?
    - Find m so that the line y = mx - 1 meets the parabola y = x^2 only once.
    - 关于x的方程 kx² - 6x + 1 = 0 有两个不同的实数解，求k的范围
    - 不解方程，怎样知道二次方程有没有解？
    - $x^2 + px + 16$ is positive for all x. What can p be?
    - How many times does the graph of $y = 4x^2 - x + 2$ hit the axis?
    - y = x² + 2x + a 的图像与横轴不相交，a应满足什么条件？
    - Find the largest integer $b$ for which $3x^2+bx+12$ is never zero.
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
    - sum and product of roots
  examples:
    - If r and s satisfy x^2 - 9x + 5 = 0, find 1/r + 1/s.
    - What do the two zeros of 4x^2 + 3x - 8 multiply to?
    - Build a quadratic whose solutions add to 6 and multiply to 4.
    - 方程 2x² + 8x - 3 = 0 的两个解相乘得多少？
    - 设α、β是 x² + 4x - 1 = 0 的根，求 α² + β²
    - If 5 solves $x^2 + bx + 35 = 0$, what other number does?
    - What is the sum of all values of $y$ for which $3y^2 - 12y + 1 = 0$?
    - 不求出两个解，怎样知道它们相加、相乘的结果？
    - One solution of $x^2+kx-24=0$ is 3. What is the second?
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
  examples:
    - What is the minimum of f(x) = 3x^2 + 12x - 4?
    - Profit is -2p^2 + 80p - 300 at price p. Which price earns the most?
    - When does a stone with height h = 30t - 5t^2 reach its peak?
    - 函数 y = x² - 10x + 7 当x取何值时最小？
    - 喷泉的水流呈抛物线，最高喷到多高？
    - Each $1 rise in the fare loses 20 riders. Which fare brings in the most money?
    - Find the smallest possible value of $t^2 - 6t + 13$.
    - 足球踢出后高度 h = 20t - 5t²，何时到达最高处？
    - 某商店每天的利润 y = -5x² + 100x，x定为多少最赚钱？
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
  examples:
    - Write x^2 + 10x + 7 in the form (x + a)^2 + b.
    - What must be added to x^2 - 14x so that it factors as a square?
    - 把 2x² - 12x + 5 化成 a(x - h)² + k 的形式
    - How do I turn $ax^2 + bx + c$ into one squared bracket with a number left over?
    - 给 y² - 8y 补上一个数，使它能写成一个括号的平方
    - 使 x² + 18x + c 恰好是某个式子的平方，c是几？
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
  examples:
    - Expand (3x - 4)^2.
    - If x - y = 3 and xy = 18, what is x^2 + y^2?
    - 展开 (2a + 5b)²
    - 已知 m + n = 9，mn = 14，求 (m - n)²
    - Work out $103^2$ mentally by splitting it as 100 + 3.
    - A square's side grows from a to a + b. What is its new area?
    - 两数之和是11，积是24，各自平方后相加得多少？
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
  examples:
    - Factor 49x^2 - 16y^2.
    - Find 73^2 - 27^2 without a calculator.
    - Multiply 98 × 102 mentally.
    - 分解因式 9a² - 25
    - 巧算 501² - 499²
    - Simplify $(3m + 7)(3m - 7)$.
    - A small square is cut from the corner of a big one. Write the remaining area as a product.
    - 心算 59 × 61
    - What is $1001 \cdot 999$?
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
  examples:
    - Factor 27x^3 + 64.
    - If a - b = 2 and ab = 5, find a^3 - b^3.
    - 分解因式 y³ - 125
    - Break $8t^3 - 1$ into a linear and a quadratic factor.
    - 把 m³ + n³ 写成两个式子的乘积
- name: Cube of a binomial
  topic: Algebra
  formula: (a + b)^3 = a^3 + b^3 + 3ab(a + b)
  description: Expands the third power of a sum of two terms.
  also:
    - Multiply out a bracket that is cubed
    - 完全立方公式
    - 两数之和的三次方展开
  examples:
    - Expand (2x - 3)^3.
    - 展开 (a + 4)³
    - A cube's edge grows from x to x + 2. Multiply out its volume.
    - (x - y)³ 去掉括号后是什么？
- name: Factoring by completing a rectangle
  topic: Algebra
  formula: xy + ax + by + ab = (x + b)(y + a)
  description: Adds a constant so that a product term and two linear terms factor, to find integer pairs.
  also:
    - Simon's favourite factoring trick
    - Find all pairs of integers whose product and sum satisfy an equation
    - 分组分解求整数解
    - 两个整数的积与和满足的方程
  examples:
    - Find the positive integers with xy + 4x - 3y = 47.
    - How many integer pairs satisfy 1/m + 1/n = 1/8?
    - 求 ab - 2a - 5b = 7 的正整数解
    - An equation has an xy term, an x term and a y term. How do I find its whole-number solutions?
    - 哪些整数对的乘积比它们的和大23？
