- name: Vieta's formulas for a cubic
  topic: Intermediate Algebra
  formula:
    - 'r + s + t = -\frac{b}{a}'
    - 'rs + st + tr = \frac{c}{a}'
    - 'r s t = -\frac{d}{a}'
  where: r, s and t are the roots of ax^3 + bx^2 + cx + d
  description: Symmetric sums of the three roots of a third-degree polynomial, from its coefficients.
  also:
    - Find the sum or product of all three roots of a cubic equation
    - Let a, b and c be the roots of a cubic polynomial. Compute a symmetric expression in them
    - 三次方程根与系数的关系
    - 三次方程三个根的和与积
    - 三次多项式的韦达定理
- name: Remainder theorem
  topic: Intermediate Algebra
  formula: R = P(a)
  where: R is the remainder of P(x) on division by x - a; it is 0 when x - a is a factor
  description: Dividing a polynomial by a linear factor leaves the polynomial's value at that factor's root.
  also:
    - factor theorem
    - Find the remainder when a polynomial in x is divided by x minus a number
    - For which constant is the polynomial divisible by a linear factor?
    - 多项式的余数定理与因式定理
    - 多项式除以一次式的余式
    - 多项式能被一次式整除时求系数
- name: Rational root theorem
  topic: Intermediate Algebra
  formula:
    - 'a_0 \bmod p = 0'
    - 'a_n \bmod q = 0'
  where: p/q is a root in lowest terms; a_0 is the constant and a_n the leading coefficient
  description: Lists the fractions that could be roots of a polynomial with integer coefficients.
  also:
    - Find the candidates for integer or rational zeros of a polynomial
    - 有理根定理
    - 整系数多项式可能的有理数解
- name: Sum of coefficients
  topic: Intermediate Algebra
  formula: S = P(1)
  description: All of a polynomial's coefficients add up to its value at one.
  also:
    - Add up the coefficients after a polynomial is expanded
    - 展开式各项系数之和，赋值法
    - 多项式所有系数加起来是多少
- name: Newton's sums
  topic: Intermediate Algebra
  formula:
    - p_2 = e_1^2 - 2e_2
    - p_3 = e_1 p_2 - e_2 e_1 + 3e_3
  where: p_k sums the kth powers of the roots; e_k sums their products k at a time
  description: Sums of squares and cubes of a polynomial's roots, without finding the roots.
  also:
    - Find the sum of the squares or cubes of the roots
    - 牛顿恒等式：根的幂和
    - 求各根的平方和或立方和
- name: Sum of three cubes
  topic: Intermediate Algebra
  formula: a^3 + b^3 + c^3 - 3abc = (a + b + c)(a^2 + b^2 + c^2 - ab - bc - ca)
  description: Factors the cubes of three numbers less three times their product.
  also:
    - Three numbers add to zero. What is the sum of their cubes?
    - 三个数的立方和
    - 三数之和为零时的立方和
- name: Sophie Germain identity
  topic: Intermediate Algebra
  formula: a^4 + 4b^4 = (a^2 + 2ab + 2b^2)(a^2 - 2ab + 2b^2)
  description: Factors a fourth power plus four times a fourth power.
  also:
    - Show that a sum of fourth powers is composite
    - 热尔曼恒等式
    - 四次方加四倍的四次方的因式分解
- name: A number and its reciprocal
  topic: Intermediate Algebra
  formula:
    - 'x^2 + \frac{1}{x^2} = \left(x + \frac{1}{x}\right)^2 - 2'
    - 'x^3 + \frac{1}{x^3} = \left(x + \frac{1}{x}\right)^3 - 3\left(x + \frac{1}{x}\right)'
  description: Gets higher powers from the sum of a number and its reciprocal.
  also:
    - Given x plus one over x, find x squared plus one over x squared
    - If a number plus its inverse is known, find the sum of their cubes or fourth powers
    - 一个数与其倒数之和的平方、立方
    - 已知 x 加 x 分之一的值
    - 已知一个数与它的倒数的和，求平方和
- name: Nested square root
  topic: Intermediate Algebra
  formula: '\sqrt{a + b + 2\sqrt{ab}} = \sqrt{a} + \sqrt{b}'
  where: a, b >= 0
  description: Simplifies a square root that has another square root inside it.
  also:
    - denesting radicals
    - A radical under a radical
    - 双重根号化简
    - 根号里面还有根号
- name: AM-GM inequality
  topic: Intermediate Algebra
  formula:
    - '\frac{a + b}{2} \ge \sqrt{ab}'
    - '\frac{a + b + c}{3} \ge \sqrt[3]{abc}'
  where: none is negative; equal only when all are equal
  description: The arithmetic mean is at least the geometric mean.
  also:
    - the smallest sum of positive numbers with a fixed product, or the largest product with a fixed sum
    - Minimize a positive number plus a multiple of its reciprocal
    - the least fence for a rectangle of fixed area, or the most area for a fixed perimeter
    - Find the minimum value of an expression for positive real numbers
    - 均值不等式，基本不等式求最值
    - 正数的积一定，求和的最小值
    - 面积一定时周长最小，周长一定时面积最大
    - 和定积最大，积定和最小
- name: Cauchy-Schwarz inequality
  topic: Intermediate Algebra
  formula: '(a^2 + b^2)(x^2 + y^2) \ge (ax + by)^2'
  where: equal when (a, b) and (x, y) are proportional
  description: Bounds a sum of products by sums of squares.
  also:
    - the largest value of a linear expression when a sum of squares is fixed
    - Maximize a weighted sum of real numbers whose squares have a given total
    - Real x and y lie on a circle or a sphere. How large can a linear combination be?
    - the minimum of a sum of squares under a linear constraint
    - 柯西不等式
    - 平方和一定，求线性式的最大值
    - 实数满足平方和为定值，求一次式的最值
- name: Triangle inequality
  topic: Intermediate Algebra
  formula: '\lvert a + b \rvert \le \lvert a \rvert + \lvert b \rvert'
  where: for numbers or vectors
  description: No side of a triangle is longer than the other two together.
  also:
    - possible lengths of the third side
    - Can three sticks of these lengths form a triangle?
    - Two sides of a triangle are known. What is the largest or smallest possible third side?
    - 三角不等式：两边之和大于第三边
    - 三条线段能否组成三角形，第三边的范围
    - 已知两边长，第三边可能是多少
- name: Sum of squares
  topic: Intermediate Algebra
  formula: '\sum_{k=1}^{n} k^2 = \frac{n(n + 1)(2n + 1)}{6}'
  description: The total of the first perfect squares.
  also:
    - One squared plus two squared plus three squared and so on
    - How many squares are on a chessboard, or cannonballs in a square pile?
    - 前n个正整数的平方和
    - 连续自然数的平方相加
- name: Sum of cubes
  topic: Intermediate Algebra
  formula: '\sum_{k=1}^{n} k^3 = \left(\frac{n(n + 1)}{2}\right)^2'
  description: The total of the first perfect cubes.
  also:
    - One cubed plus two cubed plus three cubed and so on
    - 前n个正整数的立方和
    - 连续自然数的立方相加
- name: Telescoping sum
  topic: Intermediate Algebra
  formula: '\sum_{k=1}^{n} \frac{1}{k(k + 1)} = 1 - \frac{1}{n + 1}'
  description: Splits each term into a difference, so that neighbouring terms cancel.
  also:
    - adding reciprocals of products of consecutive integers
    - A long sum of unit fractions whose denominators are products of neighbours
    - Almost all the terms of a series or a product cancel
    - 裂项相消求和
    - 分母是相邻两数之积的分数相加
    - 拆项后前后抵消的数列求和
- name: Arithmetico-geometric series
  topic: Intermediate Algebra
  formula: '\sum_{k=1}^{\infty} k r^k = \frac{r}{(1 - r)^2}'
  where: r is between -1 and 1
  description: Sums a series whose numerators count up while its denominators grow geometrically.
  also:
    - Sum n over two to the n
    - 错位相减法求和
    - 等差数列乘等比数列的求和
- name: Partial fractions
  topic: Intermediate Algebra
  formula: '\frac{1}{(x - a)(x - b)} = \frac{1}{a - b}\left(\frac{1}{x - a} - \frac{1}{x - b}\right)'
  where: a and b differ
  description: Breaks a rational function into simpler fractions, one for each factor of the denominator.
  also:
    - Find the constants A and B that decompose a fraction with a factored denominator
    - 部分分式分解
    - 把分式拆成几个简单分式之和
- name: Binet's formula
  topic: Intermediate Algebra
  formula: 'F_n = \frac{(1 + \sqrt{5})^n - (1 - \sqrt{5})^n}{2^n \sqrt{5}}'
  description: A closed form for the Fibonacci numbers, in which each is the sum of the two before.
  also:
    - Find a distant Fibonacci number directly
    - 斐波那契数列的通项
    - 兔子数列：每项是前两项之和
- name: Ellipse
  topic: Intermediate Algebra
  formula:
    - '\frac{x^2}{a^2} + \frac{y^2}{b^2} = 1'
    - c^2 = a^2 - b^2
    - 'K = \pi a b'
  where: foci at c from the centre; eccentricity c/a; area K
  description: The curve whose points have a constant sum of distances to two foci.
  also:
    - major and minor axes of an ellipse
    - Find the foci, eccentricity or area of an oval curve
    - a planet's orbit, or a whispering gallery
    - 椭圆的焦点、离心率与面积
    - 到两定点距离之和为定值的轨迹
    - 椭圆的长轴、短轴与焦距
- name: Hyperbola
  topic: Intermediate Algebra
  formula:
    - '\frac{x^2}{a^2} - \frac{y^2}{b^2} = 1'
    - c^2 = a^2 + b^2
  where: foci at c from the centre; asymptotes of slope b/a and -b/a
  description: The curve with two branches and two asymptotes, whose distances to two foci differ by a constant.
  also:
    - Find the asymptotes or the foci of a hyperbola
    - the eccentricity, vertices and transverse axis of a hyperbola
    - 双曲线的焦点与渐近线
    - 到两定点距离之差为定值的轨迹
    - 双曲线的离心率、实轴与虚轴
- name: Focus and directrix
  topic: Intermediate Algebra
  formula: x^2 = 4py
  where: focus (0, p) and directrix y = -p
  description: A parabola's points are as far from its focus as from its directrix.
  also:
    - Where does a parabolic dish or mirror gather its rays?
    - 抛物线的焦点与准线
    - 到定点与定直线距离相等的轨迹
- name: Modulus of a complex number
  topic: Intermediate Algebra
  formula:
    - '\lvert a + bi \rvert = \sqrt{a^2 + b^2}'
    - (a + bi)(a - bi) = a^2 + b^2
  where: a and b are real
  description: The absolute value of a complex number is its distance from the origin.
  also:
    - Find the magnitude from the real and imaginary parts
    - 复数的模
    - 复数的绝对值，到原点的距离
- name: Dividing complex numbers
  topic: Intermediate Algebra
  formula: '\frac{a + bi}{c + di} = \frac{(a + bi)(c - di)}{c^2 + d^2}'
  description: Makes a complex denominator real by multiplying by its conjugate.
  also:
    - Simplify a quotient with an imaginary number in the denominator
    - Write one complex number divided by another in the form a + bi
    - 复数的除法，共轭复数
    - 分母含有虚数单位怎样化简
    - 两个复数相除，化成代数形式
