- name: Taylor series
  topic: Calculus
  formula:
    - 'f(x) = \sum_{k=0}^{\infty} \frac{f^{(k)}(a)}{k!} (x - a)^k'
    - 'e^x = \sum_{k=0}^{\infty} \frac{x^k}{k!}'
  where: where the series converges to f
  description: Expands a function as a power series, to approximate it by a polynomial near a point.
  also:
    - Maclaurin series
    - Find a polynomial of some degree that is close to sin, cos or the exponential near zero
    - the first terms of a function's series expansion
    - 泰勒展开式
    - 用多项式近似一个函数，麦克劳林级数
    - 把函数展开成幂级数
  examples:
    - Write cos x in powers of x up to x^6.
    - How does a calculator get sin 0.2 from only sums and products?
    - 把 ln(1 + x) 在0附近展开到三次项
    - Replace a smooth function by an infinite polynomial built from its derivatives at one point.
    - 不用计算器，用几项多项式估算 e^0.1
    - 想用 1、x、x² 这些项的和来代替 e^x，系数怎么定？
- name: Ratio test
  topic: Calculus
  formula: 'L = \lim_{n \to \infty} \left\lvert \frac{a_{n+1}}{a_n} \right\rvert'
  where: it converges if L < 1, and diverges if L > 1
  description: Decides whether an infinite series converges by comparing successive terms.
  also:
    - radius of convergence
    - Is a series with factorials or powers convergent or divergent?
    - d'Alembert's test, and the interval of convergence of a power series
    - 比值判别法：级数的敛散性
    - 判断无穷级数收敛还是发散
    - 幂级数的收敛半径
  examples:
    - Is ∑ n^2/3^n convergent?
    - For which x does the sum of x^n/n converge?
    - 级数 ∑ n³/5ⁿ 收敛吗？
    - 用后一项比前一项判断无穷和是否有限
    - Does an endless sum such as $\sum n!/4^n$ settle on a finite total or blow up?
    - 无穷多项相加会不会趋于一个有限的数？
    - Will adding up 10^n/n! for all n give something finite?
- name: Newton's method
  topic: Calculus
  formula: 'b = a - \frac{f(a)}{f''(a)}'
  where: b is the next guess after a
  description: Improves a guess at a root numerically by following the tangent.
  also:
    - Approximate a zero of a function by iteration
    - 牛顿迭代法求近似根
    - 用切线一步步逼近方程的解
  examples:
    - Starting from x = 2, refine an estimate of the root of x^3 - 7 = 0.
    - An equation can't be solved exactly. How do I get better and better guesses with the derivative?
    - 从初值出发反复迭代，求 cos x = x 的近似解
    - Slide down the tangent to the axis again and again to home in on a zero.
    - 方程解不出来，怎样一次次改进猜测值？
