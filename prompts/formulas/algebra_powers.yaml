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
    - exponent rules
  examples:
    - Simplify (a^4 b^-2)^3 / a^5.
    - Write 4^6 × 8^3 ÷ 2^9 as a single power of 2.
    - If 9^(x + 1) = 27^x, find x.
    - 计算 (x³)⁴ · x² ÷ x⁶
    - 已知 3^m = 4，3^n = 5，求 3^(m + 2n)
    - Evaluate $\frac{3^{10} \cdot 3^{-4}}{(3^2)^2}$.
    - What does a negative or zero power of a number mean?
    - 2⁵ × 2⁸ ÷ 2³ 等于2的几次方？
    - What is $\frac{5^7 \cdot 5^{-3}}{25}$?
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
  examples:
    - Evaluate 81^(3/4).
    - What does it mean to raise 32 to the power 0.4?
    - 计算 125^(2/3)
    - 64的三分之二次方是多少？
    - Find $8^{5/3} \cdot 49^{-1/2}$.
    - 把 x 的五次方再开三次方，写成一个幂
    - Compute $16^{-1/2} + 27^{4/3}$.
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
  examples:
    - Simplify 4/(√11 + √3).
    - Rewrite 6/(3 - sqrt(5)) with a whole number underneath.
    - 化简 2/(√6 - 1)
    - 分数线下面有根号，怎样去掉？
    - 把 10/(√7 + √2) 化到最简
    - How do I move a root from the bottom of a fraction to the top?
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
  examples:
    - Evaluate log_3 54 - log_3 2.
    - Solve ln x + ln(x - 4) = ln 21.
    - Expand log(a^3 b / c).
    - 求 2lg 5 + lg 8 - lg 2 的值
    - 已知 ln 2 = a，ln 7 = b，表示 ln 56
    - Given $\log_b 2 = p$ and $\log_b 5 = q$, find $\log_b 200$.
    - How do I bring an exponent down in front of a log?
    - log₂ 48 - log₂ 3 等于多少？
    - If $\log x = 3$ and $\log y = 5$, what is $\log(x^2 y)$?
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
  examples:
    - Evaluate log_3 5 × log_5 7 × log_7 81.
    - My calculator has only ln and log. How do I get log base 6 of 50?
    - 求 log_4 27 · log_3 16
    - 计算器只有 lg 键，怎样算以7为底的对数？
    - Simplify $\frac{\log_5 64}{\log_5 4}$, or $\frac{1}{\log_2 6} + \frac{1}{\log_3 6}$.
    - 把以8为底的对数改写成以2为底
