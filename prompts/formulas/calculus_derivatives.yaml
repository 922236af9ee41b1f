- name: Definition of the derivative
  topic: Calculus
  formula: 'f''(x) = \lim_{h \to 0} \frac{f(x + h) - f(x)}{h}'
  description: The instantaneous rate of change, as the limit of a difference quotient.
  also:
    - differentiating from first principles
    - Use a limit to find the slope of a function at a point
    - 导数的定义，瞬时变化率
    - 用极限求函数在一点的导数
  examples:
    - Find the limit of (f(3 + h) - f(3))/h as h goes to 0.
    - How fast is a quantity changing at one exact instant?
    - 求 Δx 趋于0时 (f(x + Δx) - f(x))/Δx 的极限
    - 怎样由平均速度得到某一瞬间的速度？
    - What does the slope of a secant become as its two points merge?
    - 割线的两个点无限靠近时，斜率变成什么？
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
  examples:
    - Differentiate 4x^6 - 3x^2 + 9.
    - If f(x) = 2x^5, what is f'(x)?
    - 求 y = 3x⁴ + x² 的导数
    - A body's position is $s = 2t^3 + t$. How fast is it moving at time t?
    - What is $\frac{d}{dx} x^{12}$?
    - 位移 s = 5t² + t³，求速度
    - A particle is at s = t^4 - 2t after t seconds. Find its velocity function.
- name: Product rule
  topic: Calculus
  formula: '\frac{d}{dx} (f(x) g(x)) = f''(x) g(x) + f(x) g''(x)'
  description: Differentiates two functions that are multiplied together.
  also:
    - Find the derivative of one expression times another
    - 乘积的求导法则
    - 两个函数相乘怎样求导
  examples:
    - Differentiate x^3 cos x.
    - Find f'(x) for f(x) = (2x + 1)e^x.
    - 求 y = x² · ln x 的导数
    - Price and quantity both change with time. How fast does revenue, one times the other, change?
    - What is (fg)' in terms of f' and g'?
    - 已知 f、g 和它们的导数，求 f(x)g(x) 的变化率
    - u and v both depend on x. How does uv change?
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
  examples:
    - Find dy/dx for y = (3x - 2)/(x^2 + 4).
    - Differentiate e^x / x.
    - 求 y = cos x / (x + 1) 的导数
    - What is (f/g)' in terms of f' and g'?
    - 分子分母都含x的式子，变化率怎么算？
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
  examples:
    - Differentiate (5x^2 - 2)^8.
    - Find dy/dx for y = e^(cos 3x).
    - 求 y = √(4x³ + 1) 的导数
    - y随u变化，u又随x变化，求y对x的变化率
    - A ripple's radius grows at 2 cm a second. How quickly is its area increasing?
    - What is the rate of change of f(g(x))?
    - 求 f(g(x)) 对x的导数
    - A balloon's volume depends on its radius, which depends on time. How fast does the volume grow?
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
  examples:
    - Differentiate 3 tan x - cos x.
    - What is the slope of y = arctan x at x = 2?
    - 求 y = 2sin x + cos x 的导数
    - How steep is the sine wave at a given point?
    - 正弦曲线在各点的变化率是多少？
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
  examples:
    - Differentiate 5^x + ln x.
    - How fast does y = e^x change at x = 1?
    - 求 y = 3^x 的导数
    - Which function is its own rate of change?
    - 哪个函数的变化率等于它自己？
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
  examples:
    - Which straight line just touches y = x^2 + 3x at (1, 4)?
    - Estimate sqrt(25.3) with a linear approximation.
    - 求与曲线 y = ln x 在点(1,0)处相切的直线
    - Which straight line best matches a curve very near one point?
    - 放大曲线上一点附近，看到的那条直线怎么求？
    - 曲线 y = e^x 在 x = 0 处贴着它的那条直线是什么？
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
    - maxima and minima
  examples:
    - Where does f(x) = 2x^3 - 9x^2 + 12x turn from rising to falling?
    - Squares are cut from a sheet's corners to fold an open box. Which cut maximises the volume?
    - 求 f(x) = x⁴ - 8x² 的极值
    - 怎样判断函数在哪段递增、哪段递减？
    - At which x does the graph of $x^3 - 6x^2 + 4$ level off?
    - Cost is C(x) = x^3 - 15x^2 + 80x. Use calculus to find the best production level.
    - 函数图像的山峰和山谷在什么位置？
    - Find the hilltops and dips of y = x^3 - 12x + 5.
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
  examples:
    - Find c in (1, 4) with f'(c) = (f(4) - f(1))/3.
    - A driver covers 150 km in an hour. Prove that the speedometer showed 150 at some time.
    - 证明存在 ξ 使 f(b) - f(a) = f'(ξ)(b - a)
    - Must a smooth curve somewhere be exactly as steep as the chord between its ends?
    - 曲线上是否总有一点的切线与两端连线平行？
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
  examples:
    - Find the limit of (e^x - 1 - x)/x^2 as x → 0.
    - Substituting into a limit gives 0/0. What now?
    - 求 x → ∞ 时 ln x / x 的极限
    - 代入后上下都是0，极限怎么算？
    - Evaluate $\lim_{x \to 2} \frac{x^5 - 32}{x^3 - 8}$.
    - Top and bottom both blow up. What does their ratio tend to?
    - $\lim_{x\to 1} \frac{x^9-1}{x^4-1}$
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
  examples:
    - Evaluate lim sin(5x)/x as x → 0.
    - What does (1 + 3/n)^n tend to as n grows?
    - 求 n → ∞ 时 (1 + 2/n)^n 的极限
    - x趋于0时 sin 4x / x 趋于多少？
    - Interest is compounded ever more often. Which constant does the growth approach?
    - 角很小时，正弦与角本身的比值接近几？
