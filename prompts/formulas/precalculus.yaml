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
- name: Tangent of a sum
  topic: Precalculus
  formula: '\tan(x + y) = \frac{\tan x + \tan y}{1 - \tan x \tan y}'
  description: The tangent of two angles added together, from the tangent of each.
  also:
    - Find tan of a sum of angles, or add two arctangents
    - 两角和的正切
    - 已知两个角的 tan，求它们之和的 tan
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
- name: Period of a sinusoid
  topic: Precalculus
  formula: 'T = \frac{2\pi}{b}'
  where: y = a sin(bx + c) has amplitude a and phase shift -c/b
  description: How often the graph of a sine or cosine function repeats.
  also:
    - Find the amplitude, period, frequency or phase shift of a sin wave
    - 三角函数的最小正周期、振幅
    - 正弦曲线多长重复一次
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
