- name: Ratios in a right triangle
  topic: Precalculus
  formula:
    - '\sin A = \frac{a}{c}'
    - '\cos A = \frac{b}{c}'
    - '\tan A = \frac{a}{b}'
  where: a is opposite A, and c is the hypotenuse
  description: Sine, cosine and tangent as ratios of a right triangle's sides.
  also:
    - the height of a tower from the angle of elevation
    - Looking up at some angle from a distance, how tall is the building?
    - the angle of depression from a cliff, or the height of a kite or a ramp
    - opposite, adjacent and hypotenuse
    - 锐角三角函数，仰角与俯角
    - 从远处看楼顶的角度，求楼高
    - 解直角三角形，对边、邻边与斜边之比
    - SOH CAH TOA
  examples:
    - A 12 m ramp rises at 8° to the ground. How high is its end?
    - In a right triangle the side opposite A is 8 and the hypotenuse is 17. Find tan A.
    - 风筝线长60米，与地面成50°角，风筝有多高？
    - 离塔40米处测得塔顶仰角为30°，求塔高
    - A pilot at 900 m sees the runway 6° below level. How far off is it?
    - A 5 m ladder makes 70° with the floor. How far up the wall does it go?
    - 太阳光与地面成40度，旗杆影长12米，旗杆多高？
    - From a 70 m lighthouse a boat is seen 12 degrees below the horizontal. How far out is it?
- name: Degrees and radians
  topic: Precalculus
  formula: '\theta = \frac{\pi}{180} d'
  where: d is in degrees
  description: Converts an angle between degrees and radians.
  also:
    - How many radians is an angle of so many degrees?
    - Express a multiple of pi in degrees
    - 角度与弧度的换算
    - 多少度等于多少弧度
    - 把度数化为弧度制
  examples:
    - Convert 7π/12 to degrees.
    - Write 225° in terms of π.
    - 5π/6 是多少度？
    - A wheel turns 2.5 radians. What is that on a protractor?
    - 转一整圈是2π，那么72度是多少？
- name: Pythagorean identities
  topic: Precalculus
  formula:
    - '\sin^2 x + \cos^2 x = 1'
    - '1 + \tan^2 x = \sec^2 x'
  description: Finds one trigonometric function of an angle from another.
  also:
    - given the sine of an angle, find its cosine
    - Sin squared plus cos squared, or tan from sin in a given quadrant
    - secant and tangent, or cosecant and cotangent, of the same angle
    - 同角三角函数的基本关系
    - 已知正弦值求余弦值或正切值
    - 已知角所在象限和一个三角函数值，求其余的
  examples:
    - If cos θ = -8/17 and θ is in the third quadrant, find sin θ.
    - Simplify sec^2 x - tan^2 x, or 1 - sin^2 x.
    - 已知 tan α = 2，α为锐角，求 cos α
    - 只知道一个角的正弦，不求角，怎样得到余弦？
    - An acute angle has $\cos t = 0.6$. What is $\tan t$?
- name: Angle addition
  topic: Precalculus
  formula:
    - '\sin(x + y) = \sin x \cos y + \cos x \sin y'
    - '\cos(x + y) = \cos x \cos y - \sin x \sin y'
  description: The sine and cosine of a sum or a difference of two angles.
  also:
    - Find the exact sin or cos of an angle by splitting it into two special angles
    - Expand sin of A plus B, or cos of A minus B
    - 两角和与差的正弦、余弦
    - 把角拆成两个特殊角求 sin 或 cos
    - 求十五度或七十五度的正弦、余弦
  examples:
    - Find sin 105° exactly.
    - Given sin a = 4/5 and cos b = 12/13, find cos(a + b).
    - 求 sin 20° cos 40° + cos 20° sin 40°
    - 展开 cos(α - β)
    - Evaluate $\cos 165^\circ$ without a calculator.
    - 不查表求 sin 15° 的精确值
    - Compute $\cos 15^\circ$.
- name: Tangent of a sum
  topic: Precalculus
  formula: '\tan(x + y) = \frac{\tan x + \tan y}{1 - \tan x \tan y}'
  description: The tangent of two angles added together, from the tangent of each.
  also:
    - Find tan of a sum of angles, or add two arctangents
    - 两角和的正切
    - 已知两个角的 tan，求它们之和的 tan
  examples:
    - Find tan 75° exactly.
    - Evaluate arctan 2 + arctan 3.
    - 已知 tan α = 3，求 tan(α + π/4)
    - Two slopes of 1/4 and 3/5 are stacked, one angle on the other. What is the combined slope?
- name: Double angle
  topic: Precalculus
  formula:
    - '\sin 2x = 2 \sin x \cos x'
    - '\cos 2x = 1 - 2\sin^2 x'
    - '\tan 2x = \frac{2\tan x}{1 - \tan^2 x}'
  description: Trigonometric functions of twice an angle.
  also:
    - Given sin or cos of an angle, find it for the doubled angle
    - Simplify two sin x cos x, or cos squared minus sin squared
    - sin 2x and cos 2x
    - 二倍角公式
    - 已知一个角的 sin，求两倍角的 sin 或 cos
    - 倍角的正弦、余弦、正切
  examples:
    - If cos x = 1/4, find cos 2x.
    - Evaluate 2 sin 15° cos 15°.
    - 已知 tan θ = 1/3，求 tan 2θ
    - If $\sin\theta - \cos\theta = \frac{1}{3}$, find $\sin 2\theta$.
    - 化简 1 - 2sin²x
    - If $\sin x+\cos x=\frac{1}{2}$, find $\sin 2x$.
    - I know the sine and cosine of an angle. What are they when the angle is twice as big?
    - 角变成原来的两倍，正弦值怎么变？
- name: Half angle
  topic: Precalculus
  formula:
    - '\sin^2 \frac{x}{2} = \frac{1 - \cos x}{2}'
    - '\cos^2 \frac{x}{2} = \frac{1 + \cos x}{2}'
  description: Trigonometric functions of half an angle, which also lower a squared sine or cosine.
  also:
    - Given cos of an angle, find sin or cos of the halved angle
    - power reduction for integrating sin squared
    - 半角公式，降幂公式
    - 求一个角的一半的正弦或余弦
    - 把正弦或余弦的平方降次
  examples:
    - If cos x = 7/25, find sin(x/2).
    - Find cos 22.5° exactly.
    - 已知 cos α = 1/8，求 cos(α/2)
    - 把 sin²x 写成不含平方的形式
    - I know the cosine of an angle. What is the sine of an angle half as big?
- name: Triple angle
  topic: Precalculus
  formula:
    - '\sin 3x = 3\sin x - 4\sin^3 x'
    - '\cos 3x = 4\cos^3 x - 3\cos x'
  description: The sine and cosine of three times an angle.
  also:
    - Write sin or cos of a tripled angle as a cubic
    - 三倍角公式
    - 一个角的三倍的正弦或余弦
  examples:
    - If sin x = 1/3, find sin 3x.
    - 用 cos θ 表示 cos 3θ
    - Express cos 3t using only cos t.
    - 角变为三倍后的正弦怎么用原来的表示？
- name: Sum to product
  topic: Precalculus
  formula:
    - '\sin x + \sin y = 2 \sin\frac{x + y}{2} \cos\frac{x - y}{2}'
    - '\cos x + \cos y = 2 \cos\frac{x + y}{2} \cos\frac{x - y}{2}'
  description: Turns two sines or two cosines that are added into a product.
  also:
    - Factor sin of one angle plus sin of another
    - 和差化积
    - 两个正弦相加化成乘积
  examples:
    - Write sin 7x + sin 3x as a product.
    - 化简 cos 80° + cos 40°
    - Two tones of nearly equal pitch are added. Why do I hear beats?
    - 两个余弦相减，怎样写成相乘的形式？
- name: Product to sum
  topic: Precalculus
  formula:
    - '2 \sin x \cos y = \sin(x + y) + \sin(x - y)'
    - '2 \cos x \cos y = \cos(x + y) + \cos(x - y)'
  description: Turns sines and cosines that are multiplied into a sum.
  also:
    - Rewrite sin of one angle times cos of another
    - 积化和差
    - 正弦与余弦相乘化成和差
  examples:
    - Write sin 5x cos 2x as a sum.
    - 把 cos 4x · cos x 写成两项相加
    - How do I turn cos 3x cos 8x into terms that are easy to integrate?
    - 两个正弦相乘，怎样拆成加减？
- name: Combining a sine and a cosine
  topic: Precalculus
  formula: 'a \sin x + b \cos x = \sqrt{a^2 + b^2} \sin\left(x + \arctan\frac{b}{a}\right)'
  where: a > 0
  description: Writes a mix of sine and cosine as one wave, whose amplitude is its maximum.
  also:
    - Find the maximum of a multiple of sin plus a multiple of cos
    - the range of a sin x + b cos x
    - 辅助角公式
    - sin 与 cos 的线性组合的最大值
    - 把正弦与余弦的和化为一个正弦函数
  examples:
    - Write 5 sin x - 12 cos x as R sin(x + φ).
    - Two waves of one frequency, a sine and a cosine, are added. What is the amplitude?
    - 求 y = sin x + √3 cos x 的最大值
    - 8cos θ + 6sin θ 最大能到多少？
- name: Period of a sinusoid
  topic: Precalculus
  formula: 'T = \frac{2\pi}{b}'
  where: y = a sin(bx + c) has amplitude a and phase shift -c/b
  description: How often the graph of a sine or cosine function repeats.
  also:
    - Find the amplitude, period, frequency or phase shift of a sin wave
    - 三角函数的最小正周期、振幅
    - 正弦曲线多长重复一次
  examples:
    - After what interval does y = 2 cos(5x - 1) repeat?
    - The tide's height is 4 sin(πt/6). How long is one full cycle?
    - 求 f(x) = sin(3x + π/4) 的周期
    - A current is I = 5 sin(100πt). How many times does it oscillate each second?
    - 弹簧振子位移 x = 2cos(4t)，来回一次要多久？
    - A Ferris wheel seat's height is 20 + 15 cos(0.2t). How long does a revolution take?
- name: Law of sines
  topic: Precalculus
  formula: '\frac{a}{\sin A} = \frac{b}{\sin B} = 2R'
  where: R is the circumradius
  description: Solves a triangle when two angles and a side are known.
  also:
    - In a triangle, a side and its opposite angle are known, and one more angle. Find another side
    - Two observers sight an object at known angles. How far is it across the river?
    - each side over the sine of the opposite angle
    - 正弦定理：已知两角和一边
    - 三角形中已知两个角及一条对边，求另一边
    - 解三角形：边与对角的正弦之比
    - sine rule
  examples:
    - In triangle ABC, A = 40°, C = 75° and a = 12. Find c.
    - From two stations 5 km apart, a fire is seen at angles of 48° and 63°. How far is it from each?
    - △ABC中 a = 6，b = 8，A = 35°，求 sin B
    - 在河岸两点测得对岸目标的两个角度，求到目标的距离
    - Two angles of a triangular plot are 52° and 71°, and one edge is 80 m. How long are the others?
    - I know two corners of a triangle and the side between them. How do I get the other sides?
- name: Law of cosines
  topic: Precalculus
  formula: 'c^2 = a^2 + b^2 - 2ab \cos C'
  description: Finds a triangle's third side from two sides and the included angle, or an angle from three sides.
  also:
    - Two sides of a triangle meet at a known angle in degrees. How long is the other side?
    - A ship or plane travels two legs with a turn between. How far is it from the start?
    - Find the largest angle, or its cosine, in a triangle with known sides
    - 余弦定理：已知两边及夹角求第三边
    - 三角形中已知三边求角的大小
    - 两条路成一定角度，求两端之间的距离
    - cosine rule
  examples:
    - In triangle ABC, b = 7, c = 10 and A = 110°. Find a.
    - A triangle has sides 4, 6 and 9. How wide is its biggest angle?
    - Two hikers leave one spot on paths 70° apart and walk 3 km and 5 km. How far apart are they?
    - △ABC中 AB = 3，AC = 5，∠A = 120°，求BC
    - 三边为5、7、8，求中间那个角的度数
    - A tunnel's ends are 400 m and 650 m from a surveyor, 58° apart. How long is the tunnel?
    - 不是直角三角形时，怎样由两条边和它们的夹角求对边？
    - 两艘船从同一港口出发，航向相差50度，各走了20和30海里，相距多远？
