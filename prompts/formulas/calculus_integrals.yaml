- name: Fundamental theorem of calculus
  topic: Calculus
  formula: '\int_a^b f''(x) \, dx = f(b) - f(a)'
  description: Evaluates a definite integral, the area under a curve, from an antiderivative.
  also:
    - Integrate a function between two limits
    - How are integration and differentiation related?
    - the derivative of an integral with a variable upper bound
    - 牛顿-莱布尼茨公式：计算定积分
    - 由原函数求曲线下方的面积
    - 微积分基本定理：积分与导数互为逆运算
    - 变上限积分求导
  examples:
    - Evaluate the integral of 3x^2 + 2 from 1 to 4.
    - Find F'(x) if F(x) = ∫_0^x cos(t^2) dt.
    - Given the velocity at every moment, what is the displacement between two times?
    - 计算 ∫_1^3 (2x + 1) dx
    - 求曲线 y = x³ 下方从0到2的面积
    - Compute $\int_{0}^{\pi/2} \cos x \, dx$.
    - Water flows in at rate r(t). How much has built up from t = 1 to t = 5?
    - 已知变化率，求一段时间内累积的总量
    - $\int_0^{\pi} \sin x\,dx$
- name: Basic antiderivatives
  topic: Calculus
  formula:
    - '\int x^n \, dx = \frac{x^{n + 1}}{n + 1} + C'
    - '\int \frac{1}{x} \, dx = \ln x + C'
    - '\int e^x \, dx = e^x + C'
    - '\int \cos x \, dx = \sin x + C'
  where: n is not -1; x > 0 for the logarithm
  description: The indefinite integrals of powers, the reciprocal, the exponential and cosine.
  also:
    - Which function has a given power or polynomial as its derivative?
    - Integrate a polynomial, one over x, or e to the x
    - 基本积分公式，不定积分，原函数
    - 求幂函数的积分
    - 常见函数的积分表
  examples:
    - Find ∫ (x^4 + 2/x) dx.
    - If f'(x) = 6x^2 - 1, what is f(x)?
    - 求 ∫ (5x³ + cos x) dx
    - 什么函数求导后得到 x⁵？
    - How do I run differentiation backwards for a power of x?
- name: Integration by parts
  topic: Calculus
  formula: '\int f(x) g''(x) \, dx = f(x) g(x) - \int f''(x) g(x) \, dx'
  description: Integrates a product, such as a polynomial times an exponential or a logarithm.
  also:
    - Find the integral or antiderivative of x times sin x, ln x or an exponential
    - the counterpart of the product rule for integrals
    - 分部积分法
    - 两个函数乘积的不定积分
    - 多项式乘指数、对数或三角函数的积分
  examples:
    - Find ∫ x^2 cos x dx.
    - Integrate ln x, or x e^(2x).
    - 求 ∫ x sin 3x dx
    - 被积函数是两类不同函数相乘，怎么积？
    - $\int t \ln t\,dt$
    - How do I integrate one function times another by trading it for an easier integral?
- name: Integration by substitution
  topic: Calculus
  formula: '\int f''(g(x)) g''(x) \, dx = f(g(x)) + C'
  description: Integrates by a change of variable, when an inner function's derivative is a factor.
  also:
    - Use u-substitution to undo the chain rule in an integral
    - 换元积分法
    - 凑微分，变量代换求积分
  examples:
    - Find ∫ 2x (x^2 + 5)^7 dx.
    - Integrate cos x · e^(sin x), where one factor is the derivative of the inside.
    - 求 ∫ x/√(x² + 4) dx
    - 积分时把一部分设成新变量u
    - Compute $\int \frac{(\ln x)^3}{x} \, dx$.
    - 求 ∫ 2x·e^(x²) dx
    - 求 ∫ 3x²·cos(x³) dx
- name: Area between curves
  topic: Calculus
  formula: 'K = \int_a^b (f(x) - g(x)) \, dx'
  where: f is above g
  description: The area of the region enclosed by two graphs.
  also:
    - How large is the region bounded by a parabola and a line?
    - the area trapped above one graph and below another
    - 两条曲线围成的面积
    - 抛物线与直线之间区域的大小
    - 用定积分求所围图形的面积
  examples:
    - Find the area enclosed by y = 6 - x^2 and y = x.
    - How much space lies between the graphs of two functions that cross twice?
    - 求 y = √x 和 y = x³ 所围图形的面积
    - 两条曲线相交，夹在中间的那一块有多大？
    - 两个函数图像夹着的那片地方怎么算大小？
- name: Volume of revolution
  topic: Calculus
  formula: 'V = \pi \int_a^b f(x)^2 \, dx'
  where: about the x-axis
  description: The volume of the solid swept out when a region is rotated about an axis.
  also:
    - disc method
    - A curve is revolved around the x-axis. How big is the solid?
    - washers and shells, when a region is spun about a line
    - 旋转体的体积
    - 曲线绕坐标轴转一周所得立体
    - 平面图形绕轴旋转所成几何体
  examples:
    - The region under y = x^3 from 1 to 2 is rotated about the x-axis. Find the volume.
    - A vase is shaped on a lathe by turning a curve. How much does it hold?
    - y = e^x 下方的区域绕x轴转一圈，得到的立体有多大？
    - Slice a spun shape into thin discs and add them up.
    - 把旋转而成的物体切成薄圆片再加起来
- name: Length of a curve
  topic: Calculus
  formula: 'L = \int_a^b \sqrt{1 + f''(x)^2} \, dx'
  description: The arc length of a function's graph.
  also:
    - How long is the path along a graph between two values of x?
    - 曲线的弧长
    - 用积分求一段曲线有多长
  examples:
    - How long is the graph of y = x^(3/2) from x = 0 to x = 5?
    - A cable hangs along a known function between two poles. How long is it?
    - 曲线 y = ln x 从 x = 1 到 x = 3 的一段有多长？
    - If I straighten a piece of the parabola y = x^2 like a string, how long is it?
    - 把一段弯曲的函数图像拉直，有多长？
- name: Average value of a function
  topic: Calculus
  formula: 'm = \frac{1}{b - a} \int_a^b f(x) \, dx'
  description: The mean height of a graph over an interval.
  also:
    - What is the mean of a continuously changing quantity over a period?
    - 函数在区间上的平均值
    - 连续变化的量的平均值，积分中值
  examples:
    - Find the average of f(x) = x^3 on [0, 2].
    - The temperature is T(t) throughout a day. What is the day's mean temperature?
    - 求 sin x 在 [0, π] 上的平均值
    - What constant height would give the same area as this graph over the interval?
    - 一天中气温连续变化，怎样求全天的平均气温？
