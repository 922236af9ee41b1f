- name: Definition of the derivative
  topic: Calculus
  formula: 'f''(x) = \lim_{h \to 0} \frac{f(x + h) - f(x)}{h}'
  description: The instantaneous rate of change, as the limit of a difference quotient.
  also:
    - differentiating from first principles
    - Use a limit to find the slope of a function at a point
    - 导数的定义，瞬时变化率
    - 用极限求函数在一点的导数
- name: Power rule
  topic: Calculus
  formula: '\frac{d}{dx} x^n = n x^{n - 1}'
  description: Differentiates a power of the variable, and so any polynomial.
  also:
    - Find the derivative of a polynomial, or of x to some power
    - Differentiate x to the n, a square root or a reciprocal
    - 幂函数求导
    - 多项式的导数怎么求
    - x的n次方的导数
- name: Product rule
  topic: Calculus
  formula: '\frac{d}{dx} (f(x) g(x)) = f''(x) g(x) + f(x) g''(x)'
  description: Differentiates two functions that are multiplied together.
  also:
    - Find the derivative of one expression times another
    - 乘积的求导法则
    - 两个函数相乘怎样求导
- name: Quotient rule
  topic: Calculus
  formula: '\frac{d}{dx} \frac{f(x)}{g(x)} = \frac{f''(x) g(x) - f(x) g''(x)}{g(x)^2}'
  description: Differentiates one function divided by another.
  also:
    - Find the derivative of a fraction or a rational function
    - Differentiate a ratio with a numerator and a denominator
    - 商的求导法则
    - 分式函数怎样求导
    - 两个函数相除的导数
- name: Chain rule
  topic: Calculus
  formula: '\frac{d}{dx} f(g(x)) = f''(g(x)) g''(x)'
  description: Differentiates a composite function, one function inside another.
  also:
    - Find the derivative of a function of a function, with an inner and an outer part
    - Differentiate a bracket raised to a power, or the sine, log or root of an expression
    - related rates and implicit differentiation
    - 复合函数求导，链式法则
    - 函数里面套着函数怎样求导
    - 外层函数与内层函数的导数相乘
- name: Derivatives of trigonometric functions
  topic: Calculus
  formula:
    - '\frac{d}{dx} \sin x = \cos x'
    - '\frac{d}{dx} \cos x = -\sin x'
    - '\frac{d}{dx} \tan x = \sec^2 x'
    - '\frac{d}{dx} \arctan x = \frac{1}{1 + x^2}'
  description: Differentiates sine, cosine, tangent and arctangent.
  also:
    - What is the derivative of sin, cos or tan?
    - 三角函数的导数
    - 正弦、余弦、正切求导
- name: Derivatives of exponentials and logarithms
  topic: Calculus
  formula:
    - '\frac{d}{dx} a^x = a^x \ln a'
    - '\frac{d}{dx} \ln x = \frac{1}{x}'
  where: a, x > 0
  description: Differentiates exponential functions and the natural logarithm.
  also:
    - What is the derivative of e to the x, or of ln x?
    - 指数函数与对数函数的导数
    - e 的 x 次方和 ln x 求导
- name: Tangent line
  topic: Calculus
  formula: y = f(a) + f'(a)(x - a)
  description: The line that touches a curve at a point, which is also its linear approximation.
  also:
    - Find the equation of the tangent to a graph at a given x
    - Estimate a function near a known value by linearisation
    - 曲线的切线方程
    - 求函数图像在某点处的切线
    - 切线的斜率，导数的几何意义
- name: Critical points
  topic: Calculus
  formula: f'(c) = 0
  where: a minimum if f''(c) > 0, and a maximum if f''(c) < 0
  description: A smooth function's local maxima and minima lie where its derivative vanishes.
  also:
    - optimisation, turning points and the second derivative test
    - Where does a cubic or other curve have its peaks and valleys?
    - Find the local maximum and minimum, or stationary points, of a function
    - 用导数求函数的极值
    - 函数在哪里取得极大值或极小值
    - 单调区间、驻点与最值
- name: Mean value theorem
  topic: Calculus
  formula: 'f''(c) = \frac{f(b) - f(a)}{b - a}'
  where: for some c between a and b
  description: Somewhere on an interval, the instantaneous rate of change equals the average rate.
  also:
    - Is there a point where the tangent is parallel to the secant?
    - A car's speed must at some moment equal its average speed
    - 拉格朗日中值定理
    - 罗尔定理，存在一点的导数等于平均变化率
    - 某一时刻的速度恰好等于平均速度
- name: L'Hôpital's rule
  topic: Calculus
  formula: '\lim_{x \to a} \frac{f(x)}{g(x)} = \lim_{x \to a} \frac{f''(x)}{g''(x)}'
  where: both tend to 0 or both to infinity, and the second limit exists
  description: Evaluates an indeterminate limit, such as zero over zero, by differentiating top and bottom.
  also:
    - The numerator and the denominator both approach zero or infinity. What is the limit?
    - a limit of the form infinity over infinity
    - 洛必达法则：未定式的极限
    - 分子分母同时趋于零或无穷
    - 零比零型或无穷比无穷型的极限
- name: Standard limits
  topic: Calculus
  formula:
    - '\lim_{x \to 0} \frac{\sin x}{x} = 1'
    - '\lim_{n \to \infty} \left(1 + \frac{a}{n}\right)^n = e^a'
  description: The limit of a small angle's sine over the angle, and the limit that defines the exponential.
  also:
    - continuous compounding
    - What does sin x over x approach near zero?
    - the limit of one plus one over n, to the power n
    - 两个重要极限
    - sin x 除以 x 的极限，自然常数 e 的定义
    - 等价无穷小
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
- name: Integration by substitution
  topic: Calculus
  formula: '\int f''(g(x)) g''(x) \, dx = f(g(x)) + C'
  description: Integrates by a change of variable, when an inner function's derivative is a factor.
  also:
    - Use u-substitution to undo the chain rule in an integral
    - 换元积分法
    - 凑微分，变量代换求积分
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
- name: Length of a curve
  topic: Calculus
  formula: 'L = \int_a^b \sqrt{1 + f''(x)^2} \, dx'
  description: The arc length of a function's graph.
  also:
    - How long is the path along a graph between two values of x?
    - 曲线的弧长
    - 用积分求一段曲线有多长
- name: Average value of a function
  topic: Calculus
  formula: 'm = \frac{1}{b - a} \int_a^b f(x) \, dx'
  description: The mean height of a graph over an interval.
  also:
    - What is the mean of a continuously changing quantity over a period?
    - 函数在区间上的平均值
    - 连续变化的量的平均值，积分中值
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
- name: Newton's method
  topic: Calculus
  formula: 'b = a - \frac{f(a)}{f''(a)}'
  where: b is the next guess after a
  description: Improves a guess at a root numerically by following the tangent.
  also:
    - Approximate a zero of a function by iteration
    - 牛顿迭代法求近似根
    - 用切线一步步逼近方程的解
