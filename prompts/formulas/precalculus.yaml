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
    - 锐角三角函数，仰角与俯角
    - 从远处看楼顶的角度，求楼高
- name: Degrees and radians
  topic: Precalculus
  formula: '\theta = \frac{\pi}{180} d'
  where: d is in degrees
  description: Converts an angle between degrees and radians.
  also:
    - How many radians is an angle of so many degrees?
    - 角度与弧度的换算
    - 多少度等于多少弧度
- name: Pythagorean identities
  topic: Precalculus
  formula:
    - '\sin^2 x + \cos^2 x = 1'
    - '1 + \tan^2 x = \sec^2 x'
  description: Finds one trigonometric function of an angle from another.
  also:
    - given the sine of an angle, find its cosine
    - Sin squared plus cos squared, or tan from sin in a given quadrant
    - 同角三角函数的基本关系
    - 已知正弦值求余弦值或正切值
- name: Angle addition
  topic: Precalculus
  formula:
    - '\sin(x + y) = \sin x \cos y + \cos x \sin y'
    - '\cos(x + y) = \cos x \cos y - \sin x \sin y'
  description: The sine and cosine of a sum or a difference of two angles.
  also:
    - Find the exact sin or cos of an angle by splitting it into two special angles
    - 两角和与差的正弦、余弦
    - 把角拆成两个特殊角求 sin 或 cos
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
    - 二倍角公式
    - 已知一个角的 sin，求两倍角的 sin 或 cos
- name: Half angle
  topic: Precalculus
  formula:
    - '\sin^2 \frac{x}{2} = \frac{1 - \cos x}{2}'
    - '\cos^2 \frac{x}{2} = \frac{1 + \cos x}{2}'
  description: Trigonometric functions of half an angle, which also lower a squared sine or cosine.
  also:
    - Given cos of an angle, find sin or cos of the halved angle
    - 半角公式，降幂公式
    - 求一个角的一半的正弦或余弦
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
    - 辅助角公式
    - sin 与 cos 的线性组合的最大值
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
    - 正弦定理：已知两角和一边
    - 三角形中已知两个角及一条对边，求另一边
- name: Law of cosines
  topic: Precalculus
  formula: 'c^2 = a^2 + b^2 - 2ab \cos C'
  description: Finds a triangle's third side from two sides and the included angle, or an angle from three sides.
  also:
    - Two sides of a triangle meet at a known angle in degrees. How long is the other side?
    - 余弦定理：已知两边及夹角求第三边
    - 三角形中已知三边求角的大小
- name: Polar coordinates
  topic: Precalculus
  formula:
    - 'x = r \cos\theta'
    - 'y = r \sin\theta'
  description: Converts a point between polar and rectangular coordinates.
  also:
    - Give the distance from the origin and the angle of a Cartesian point
    - 极坐标与直角坐标的互化
    - 用极径和极角表示一个点
- name: Spherical coordinates
  topic: Precalculus
  formula:
    - 'x = \rho \sin\phi \cos\theta'
    - 'y = \rho \sin\phi \sin\theta'
    - 'z = \rho \cos\phi'
  where: phi is measured from the z-axis
  description: Converts a point in space from spherical to rectangular coordinates.
  also:
    - Locate a point in three dimensions by a radius and two angles
    - 球坐标
    - 用距离和两个角表示空间中的点
- name: Euler's formula
  topic: Precalculus
  formula: 'e^{i\theta} = \cos\theta + i \sin\theta'
  description: Writes a complex number in exponential or polar form.
  also:
    - Evaluate e to an imaginary power
    - 复数的指数形式与三角形式
    - e 的虚数次方
- name: De Moivre's theorem
  topic: Precalculus
  formula: '(\cos\theta + i \sin\theta)^n = \cos(n\theta) + i \sin(n\theta)'
  description: Raises a complex number to a high power by multiplying its argument.
  also:
    - Compute a large power of a complex number such as one plus i
    - 棣莫弗定理：复数的乘方
    - 求一个复数的很多次方
- name: Roots of unity
  topic: Precalculus
  formula:
    - '\left(e^{2\pi i k / n}\right)^n = 1'
    - '\sum_{j=0}^{n-1} e^{2\pi i j / n} = 0'
  where: k is an integer and n > 1
  description: The complex numbers with a power equal to one lie evenly round the unit circle.
  also:
    - Find all complex solutions of z to the n equals one
    - 单位根
    - 方程 z 的 n 次方等于一的全部复数解
- name: Dot product
  topic: Precalculus
  formula: 'u_1 v_1 + u_2 v_2 + u_3 v_3 = \lvert u \rvert \cdot \lvert v \rvert \cos\theta'
  description: Gives the angle between two vectors, and is zero when they are orthogonal.
  also:
    - Are two vectors perpendicular, and what angle do they form?
    - 向量的数量积：夹角与垂直
    - 两个向量所成的角，是否互相垂直
- name: Cross product
  topic: Precalculus
  formula: 'u \times v = (u_2 v_3 - u_3 v_2, u_3 v_1 - u_1 v_3, u_1 v_2 - u_2 v_1)'
  description: A vector perpendicular to two others, whose length is the area of their parallelogram.
  also:
    - Find a normal to the plane that two vectors span
    - 向量的叉积，法向量
    - 同时垂直于两个向量的向量
- name: Vector projection
  topic: Precalculus
  formula: 'p = \frac{u \cdot v}{v \cdot v} v'
  where: the projection of u onto v
  description: The component of one vector along the direction of another.
  also:
    - Project a vector onto a line or another vector
    - 向量的投影
    - 一个向量在另一个向量方向上的分量
- name: Scalar triple product
  topic: Precalculus
  formula: 'V = \lvert u \cdot (v \times w) \rvert'
  description: The volume of the parallelepiped spanned by three vectors.
  also:
    - Are three vectors coplanar, and how big is the box that they span?
    - 混合积：平行六面体的体积
    - 三个向量是否共面
- name: Distance from a point to a plane
  topic: Precalculus
  formula: 'D = \frac{\lvert a x_0 + b y_0 + c z_0 + d \rvert}{\sqrt{a^2 + b^2 + c^2}}'
  where: the plane is ax + by + cz + d = 0
  description: The shortest distance from a point in space to a plane.
  also:
    - How far is a point in three dimensions from a given plane?
    - 点到平面的距离
    - 空间中一点离一个平面有多远
- name: Determinant
  topic: Precalculus
  formula: '\det \begin{pmatrix} a & b \\ c & d \end{pmatrix} = ad - bc'
  description: The factor by which a matrix scales area, which is zero when it is singular.
  also:
    - Is a two-by-two matrix invertible?
    - 二阶行列式
    - 求矩阵的行列式的值
- name: Inverse of a matrix
  topic: Precalculus
  formula: '\begin{pmatrix} a & b \\ c & d \end{pmatrix}^{-1} = \frac{1}{ad - bc} \begin{pmatrix} d & -b \\ -c & a \end{pmatrix}'
  description: The two-by-two matrix that undoes another.
  also:
    - Which matrix multiplies a given one to give the identity?
    - 逆矩阵
    - 求一个二阶矩阵的逆
- name: Rotation matrix
  topic: Precalculus
  formula: 'R = \begin{pmatrix} \cos\theta & -\sin\theta \\ \sin\theta & \cos\theta \end{pmatrix}'
  where: anticlockwise about the origin
  description: Turns a point of the plane through an angle about the origin.
  also:
    - Where does a point go when it is rotated counterclockwise by some degrees?
    - 旋转矩阵：点绕原点旋转
    - 把一个点逆时针转一个角度后的坐标
- name: Eigenvalues
  topic: Precalculus
  formula: '\lambda^2 - (a + d)\lambda + ad - bc = 0'
  where: for the matrix with rows (a, b) and (c, d)
  description: The factors by which a matrix stretches the vectors whose direction it keeps.
  also:
    - characteristic polynomial
    - For which scalars does a matrix times a vector equal a multiple of that vector?
    - 矩阵的特征值
    - 特征方程与特征向量
