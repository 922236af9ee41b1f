- name: Definition of the derivative
  topic: Calculus
  formula: 'f''(x) = \lim_{h \to 0} \frac{f(x + h) - f(x)}{h}'
  description: The instantaneous rate of change, as the limit of a difference quotient.
  also: [differentiating from first principles, 导数的定义，瞬时变化率]
- name: Power rule
  topic: Calculus
  formula: '\frac{d}{dx} x^n = n x^{n - 1}'
  description: Differentiates a power of the variable, and so any polynomial.
  also: [幂函数求导]
- name: Product rule
  topic: Calculus
  formula: '\frac{d}{dx} (f(x) g(x)) = f''(x) g(x) + f(x) g''(x)'
  description: Differentiates two functions that are multiplied together.
  also: [乘积的求导法则]
- name: Quotient rule
  topic: Calculus
  formula: '\frac{d}{dx} \frac{f(x)}{g(x)} = \frac{f''(x) g(x) - f(x) g''(x)}{g(x)^2}'
  description: Differentiates one function divided by another.
  also: [商的求导法则]
- name: Chain rule
  topic: Calculus
  formula: '\frac{d}{dx} f(g(x)) = f''(g(x)) g''(x)'
  description: Differentiates a composite function, one function inside another.
  also: [复合函数求导，链式法则]
- name: Derivatives of trigonometric functions
  topic: Calculus
  formula:
    - '\frac{d}{dx} \sin x = \cos x'
    - '\frac{d}{dx} \cos x = -\sin x'
    - '\frac{d}{dx} \tan x = \sec^2 x'
    - '\frac{d}{dx} \arctan x = \frac{1}{1 + x^2}'
  description: Differentiates sine, cosine, tangent and arctangent.
  also: [三角函数的导数]
- name: Derivatives of exponentials and logarithms
  topic: Calculus
  formula:
    - '\frac{d}{dx} a^x = a^x \ln a'
    - '\frac{d}{dx} \ln x = \frac{1}{x}'
  where: a, x > 0
  description: Differentiates exponential functions and the natural logarithm.
  also: [指数函数与对数函数的导数]
- name: Tangent line
  topic: Calculus
  formula: y = f(a) + f'(a)(x - a)
  description: The line that touches a curve at a point, which is also its linear approximation.
  also: [曲线的切线方程]
- name: Critical points
  topic: Calculus
  formula: f'(c) = 0
  where: a minimum if f''(c) > 0, and a maximum if f''(c) < 0
  description: A smooth function's local maxima and minima lie where its derivative vanishes.
  also: ['optimisation, turning points and the second derivative test', 用导数求函数的极值]
- name: Mean value theorem
  topic: Calculus
  formula: 'f''(c) = \frac{f(b) - f(a)}{b - a}'
  where: for some c between a and b
  description: Somewhere on an interval, the instantaneous rate of change equals the average rate.
  also: [拉格朗日中值定理]
- name: L'Hôpital's rule
  topic: Calculus
  formula: '\lim_{x \to a} \frac{f(x)}{g(x)} = \lim_{x \to a} \frac{f''(x)}{g''(x)}'
  where: both tend to 0 or both to infinity, and the second limit exists
  description: Evaluates an indeterminate limit, such as zero over zero, by differentiating top and bottom.
  also: [洛必达法则：未定式的极限]
- name: Standard limits
  topic: Calculus
  formula:
    - '\lim_{x \to 0} \frac{\sin x}{x} = 1'
    - '\lim_{n \to \infty} \left(1 + \frac{a}{n}\right)^n = e^a'
  description: The limit of a small angle's sine over the angle, and the limit that defines the exponential.
  also: [continuous compounding, 两个重要极限]
- name: Fundamental theorem of calculus
  topic: Calculus
  formula: '\int_a^b f''(x) \, dx = f(b) - f(a)'
  description: Evaluates a definite integral, the area under a curve, from an antiderivative.
  also: [牛顿-莱布尼茨公式：计算定积分]
- name: Basic antiderivatives
  topic: Calculus
  formula:
    - '\int x^n \, dx = \frac{x^{n + 1}}{n + 1} + C'
    - '\int \frac{1}{x} \, dx = \ln x + C'
    - '\int e^x \, dx = e^x + C'
    - '\int \cos x \, dx = \sin x + C'
  where: n is not -1; x > 0 for the logarithm
  description: The indefinite integrals of powers, the reciprocal, the exponential and cosine.
  also: [基本积分公式，不定积分，原函数]
- name: Integration by parts
  topic: Calculus
  formula: '\int f(x) g''(x) \, dx = f(x) g(x) - \int f''(x) g(x) \, dx'
  description: Integrates a product, such as a polynomial times an exponential or a logarithm.
  also: [分部积分法]
- name: Integration by substitution
  topic: Calculus
  formula: '\int f''(g(x)) g''(x) \, dx = f(g(x)) + C'
  description: Integrates by a change of variable, when an inner function's derivative is a factor.
  also: [换元积分法]
- name: Area between curves
  topic: Calculus
  formula: 'K = \int_a^b (f(x) - g(x)) \, dx'
  where: f is above g
  description: The area of the region enclosed by two graphs.
  also: [两条曲线围成的面积]
- name: Volume of revolution
  topic: Calculus
  formula: 'V = \pi \int_a^b f(x)^2 \, dx'
  where: about the x-axis
  description: The volume of the solid swept out when a region is rotated about an axis.
  also: [disc method, 旋转体的体积]
- name: Length of a curve
  topic: Calculus
  formula: 'L = \int_a^b \sqrt{1 + f''(x)^2} \, dx'
  description: The arc length of a function's graph.
  also: [曲线的弧长]
- name: Average value of a function
  topic: Calculus
  formula: 'm = \frac{1}{b - a} \int_a^b f(x) \, dx'
  description: The mean height of a graph over an interval.
  also: [函数在区间上的平均值]
- name: Taylor series
  topic: Calculus
  formula:
    - 'f(x) = \sum_{k=0}^{\infty} \frac{f^{(k)}(a)}{k!} (x - a)^k'
    - 'e^x = \sum_{k=0}^{\infty} \frac{x^k}{k!}'
  where: where the series converges to f
  description: Expands a function as a power series, to approximate it by a polynomial near a point.
  also: [Maclaurin series, 泰勒展开式]
- name: Ratio test
  topic: Calculus
  formula: 'L = \lim_{n \to \infty} \left\lvert \frac{a_{n+1}}{a_n} \right\rvert'
  where: it converges if L < 1, and diverges if L > 1
  description: Decides whether an infinite series converges by comparing successive terms.
  also: [radius of convergence, 比值判别法：级数的敛散性]
- name: Newton's method
  topic: Calculus
  formula: 'b = a - \frac{f(a)}{f''(a)}'
  where: b is the next guess after a
  description: Improves a guess at a root numerically by following the tangent.
  also: [牛顿迭代法求近似根]
