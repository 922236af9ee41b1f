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
  examples:
    - The zeros of 2x^3 + 5x^2 - x + 8 are a, b, c. Find ab + bc + ca.
    - What do the three solutions of x^3 - 4x^2 + 7 = 0 add to?
    - x³ + 2x² - 9x + 1 = 0 的三个解相乘是多少？
    - The box's three dimensions are the solutions of $x^3-9x^2+23x-15=0$. Find its volume.
    - 不解三次方程，怎样知道三个解的和？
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
  examples:
    - Find the remainder of 2x^4 + x^2 - 7 on division by x + 3.
    - Find k so that x - 4 is a factor of x^3 + kx + 8.
    - 不做除法，求 x⁷ - 2x + 5 除以 x + 1 所得的余数
    - If $f(3) = 10$, what is left after dividing the polynomial $f(x)$ by $x - 3$?
    - 怎样不用长除法判断 x - 2 是不是某多项式的因式？
    - $P(x)$ leaves 4 when divided by $x-1$. What is $P(1)$?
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
  examples:
    - List the possible rational solutions of 6x^4 + x^3 - 5x + 10 = 0.
    - Which whole numbers are worth trying as roots of x^3 + 2x^2 - 13x + 10?
    - 3x³ + x² - 8x + 4 = 0 的分数根可能有哪些？
    - Which fractions should I test first when I look for a polynomial's zeros?
    - 解高次方程时先试哪些数？
- name: Sum of coefficients
  topic: Intermediate Algebra
  formula: S = P(1)
  description: All of a polynomial's coefficients add up to its value at one.
  also:
    - Add up the coefficients after a polynomial is expanded
    - 展开式各项系数之和，赋值法
    - 多项式所有系数加起来是多少
  examples:
    - If (3x - 1)^6 = a_6 x^6 + ... + a_1 x + a_0, find a_0 + a_1 + ... + a_6.
    - (2x + 3)⁵ 展开后各项的系数相加得多少？
    - Expand $(x^2-3x+4)^{10}$ and add all the numbers in front of the powers of x.
    - What is the quick way to total the numbers in an expanded polynomial?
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
  examples:
    - If a, b, c are the roots of x^3 - 2x^2 + 5x - 1, find a^3 + b^3 + c^3.
    - 设p、q、r是 x³ + x - 4 = 0 的根，求 p² + q² + r²
    - Find the total of the fourth powers of a polynomial's zeros from its coefficients alone.
- name: Sum of three cubes
  topic: Intermediate Algebra
  formula: a^3 + b^3 + c^3 - 3abc = (a + b + c)(a^2 + b^2 + c^2 - ab - bc - ca)
  description: Factors the cubes of three numbers less three times their product.
  also:
    - Three numbers add to zero. What is the sum of their cubes?
    - 三个数的立方和
    - 三数之和为零时的立方和
  examples:
    - Factor a^3 + b^3 + c^3 - 3abc.
    - 已知 x + y + z = 0，xyz = 6，求 x³ + y³ + z³
    - Given a + b + c = 6, ab + bc + ca = 11 and abc = 6, find a^3 + b^3 + c^3.
- name: Sophie Germain identity
  topic: Intermediate Algebra
  formula: a^4 + 4b^4 = (a^2 + 2ab + 2b^2)(a^2 - 2ab + 2b^2)
  description: Factors a fourth power plus four times a fourth power.
  also:
    - Show that a sum of fourth powers is composite
    - 热尔曼恒等式
    - 四次方加四倍的四次方的因式分解
  examples:
    - Factor x^4 + 4y^4.
    - Show that n^4 + 64 is never prime.
    - 分解因式 a⁴ + 324
    - Is $5^4 + 4 \cdot 6^4$ a prime?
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
  examples:
    - Given t + 1/t = 4, find t^3 + 1/t^3.
    - 若 a - 1/a = 3，求 a² + 1/a²
    - If $y+\frac{1}{y}=6$, compute $y^4+\frac{1}{y^4}$.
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
  examples:
    - Simplify sqrt(9 + 4 sqrt(5)).
    - 化简 √(8 - 2√15)
    - Write $\sqrt{11 - 6\sqrt{2}}$ with no root inside a root.
    - 根号下套着根号，怎样拆开？
