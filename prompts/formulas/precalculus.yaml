- name: Ratios in a right triangle
  topic: Precalculus
  formula:
    - '\sin A = \frac{a}{c}'
    - '\cos A = \frac{b}{c}'
    - '\tan A = \frac{a}{b}'
  where: a is opposite A, and c is the hypotenuse
  description: Sine, cosine and tangent as ratios of a right triangle's sides.
  also: [the height of a tower from the angle of elevation, 锐角三角函数，仰角与俯角]
- name: Degrees and radians
  topic: Precalculus
  formula: '\theta = \frac{\pi}{180} d'
  where: d is in degrees
  description: Converts an angle between degrees and radians.
  also: [角度与弧度的换算]
- name: Pythagorean identities
  topic: Precalculus
  formula:
    - '\sin^2 x + \cos^2 x = 1'
    - '1 + \tan^2 x = \sec^2 x'
  description: Finds one trigonometric function of an angle from another.
  also: ['given the sine of an angle, find its cosine', 同角三角函数的基本关系]
- name: Angle addition
  topic: Precalculus
  formula:
    - '\sin(x + y) = \sin x \cos y + \cos x \sin y'
    - '\cos(x + y) = \cos x \cos y - \sin x \sin y'
  description: The sine and cosine of a sum or a difference of two angles.
  also: [两角和与差的正弦、余弦]
- name: Tangent of a sum
  topic: Precalculus
  formula: '\tan(x + y) = \frac{\tan x + \tan y}{1 - \tan x \tan y}'
  description: The tangent of two angles added together, from the tangent of each.
  also: [两角和的正切]
- name: Double angle
  topic: Precalculus
  formula:
    - '\sin 2x = 2 \sin x \cos x'
    - '\cos 2x = 1 - 2\sin^2 x'
    - '\tan 2x = \frac{2\tan x}{1 - \tan^2 x}'
  description: Trigonometric functions of twice an angle.
  also: [二倍角公式]
- name: Half angle
  topic: Precalculus
  formula:
    - '\sin^2 \frac{x}{2} = \frac{1 - \cos x}{2}'
    - '\cos^2 \frac{x}{2} = \frac{1 + \cos x}{2}'
  description: Trigonometric functions of half an angle, which also lower a squared sine or cosine.
  also: [半角公式，降幂公式]
- name: Triple angle
  topic: Precalculus
  formula:
    - '\sin 3x = 3\sin x - 4\sin^3 x'
    - '\cos 3x = 4\cos^3 x - 3\cos x'
  description: The sine and cosine of three times an angle.
  also: [三倍角公式]
- name: Sum to product
  topic: Precalculus
  formula:
    - '\sin x + \sin y = 2 \sin\frac{x + y}{2} \cos\frac{x - y}{2}'
    - '\cos x + \cos y = 2 \cos\frac{x + y}{2} \cos\frac{x - y}{2}'
  description: Turns two sines or two cosines that are added into a product.
  also: [和差化积]
- name: Product to sum
  topic: Precalculus
  formula:
    - '2 \sin x \cos y = \sin(x + y) + \sin(x - y)'
    - '2 \cos x \cos y = \cos(x + y) + \cos(x - y)'
  description: Turns sines and cosines that are multiplied into a sum.
  also: [积化和差]
- name: Combining a sine and a cosine
  topic: Precalculus
  formula: 'a \sin x + b \cos x = \sqrt{a^2 + b^2} \sin\left(x + \arctan\frac{b}{a}\right)'
  where: a > 0
  description: Writes a mix of sine and cosine as one wave, whose amplitude is its maximum.
  also: [辅助角公式]
- name: Period of a sinusoid
  topic: Precalculus
  formula: 'T = \frac{2\pi}{b}'
  where: y = a sin(bx + c) has amplitude a and phase shift -c/b
  description: How often the graph of a sine or cosine function repeats.
  also: [三角函数的最小正周期、振幅]
- name: Law of sines
  topic: Precalculus
  formula: '\frac{a}{\sin A} = \frac{b}{\sin B} = 2R'
  where: R is the circumradius
  description: Solves a triangle when two angles and a side are known.
  also: [正弦定理：已知两角和一边]
- name: Law of cosines
  topic: Precalculus
  formula: 'c^2 = a^2 + b^2 - 2ab \cos C'
  description: Finds a triangle's third side from two sides and the included angle, or an angle from three sides.
  also: [余弦定理：已知两边及夹角求第三边]
- name: Polar coordinates
  topic: Precalculus
  formula:
    - 'x = r \cos\theta'
    - 'y = r \sin\theta'
  description: Converts a point between polar and rectangular coordinates.
  also: [极坐标与直角坐标的互化]
- name: Spherical coordinates
  topic: Precalculus
  formula:
    - 'x = \rho \sin\phi \cos\theta'
    - 'y = \rho \sin\phi \sin\theta'
    - 'z = \rho \cos\phi'
  where: phi is measured from the z-axis
  description: Converts a point in space from spherical to rectangular coordinates.
  also: [球坐标]
- name: Euler's formula
  topic: Precalculus
  formula: 'e^{i\theta} = \cos\theta + i \sin\theta'
  description: Writes a complex number in exponential or polar form.
  also: [复数的指数形式与三角形式]
- name: De Moivre's theorem
  topic: Precalculus
  formula: '(\cos\theta + i \sin\theta)^n = \cos(n\theta) + i \sin(n\theta)'
  description: Raises a complex number to a high power by multiplying its argument.
  also: [棣莫弗定理：复数的乘方]
- name: Roots of unity
  topic: Precalculus
  formula:
    - '\left(e^{2\pi i k / n}\right)^n = 1'
    - '\sum_{j=0}^{n-1} e^{2\pi i j / n} = 0'
  where: k is an integer and n > 1
  description: The complex numbers with a power equal to one lie evenly round the unit circle.
  also: [单位根]
- name: Dot product
  topic: Precalculus
  formula: 'u_1 v_1 + u_2 v_2 + u_3 v_3 = \lvert u \rvert \cdot \lvert v \rvert \cos\theta'
  description: Gives the angle between two vectors, and is zero when they are orthogonal.
  also: [向量的数量积：夹角与垂直]
- name: Cross product
  topic: Precalculus
  formula: 'u \times v = (u_2 v_3 - u_3 v_2, u_3 v_1 - u_1 v_3, u_1 v_2 - u_2 v_1)'
  description: A vector perpendicular to two others, whose length is the area of their parallelogram.
  also: [向量的叉积，法向量]
- name: Vector projection
  topic: Precalculus
  formula: 'p = \frac{u \cdot v}{v \cdot v} v'
  where: the projection of u onto v
  description: The component of one vector along the direction of another.
  also: [向量的投影]
- name: Scalar triple product
  topic: Precalculus
  formula: 'V = \lvert u \cdot (v \times w) \rvert'
  description: The volume of the parallelepiped spanned by three vectors.
  also: [混合积：平行六面体的体积]
- name: Distance from a point to a plane
  topic: Precalculus
  formula: 'D = \frac{\lvert a x_0 + b y_0 + c z_0 + d \rvert}{\sqrt{a^2 + b^2 + c^2}}'
  where: the plane is ax + by + cz + d = 0
  description: The shortest distance from a point in space to a plane.
  also: [点到平面的距离]
- name: Determinant
  topic: Precalculus
  formula: '\det \begin{pmatrix} a & b \\ c & d \end{pmatrix} = ad - bc'
  description: The factor by which a matrix scales area, which is zero when it is singular.
  also: [二阶行列式]
- name: Inverse of a matrix
  topic: Precalculus
  formula: '\begin{pmatrix} a & b \\ c & d \end{pmatrix}^{-1} = \frac{1}{ad - bc} \begin{pmatrix} d & -b \\ -c & a \end{pmatrix}'
  description: The two-by-two matrix that undoes another.
  also: [逆矩阵]
- name: Rotation matrix
  topic: Precalculus
  formula: 'R = \begin{pmatrix} \cos\theta & -\sin\theta \\ \sin\theta & \cos\theta \end{pmatrix}'
  where: anticlockwise about the origin
  description: Turns a point of the plane through an angle about the origin.
  also: [旋转矩阵：点绕原点旋转]
- name: Eigenvalues
  topic: Precalculus
  formula: '\lambda^2 - (a + d)\lambda + ad - bc = 0'
  where: for the matrix with rows (a, b) and (c, d)
  description: The factors by which a matrix stretches the vectors whose direction it keeps.
  also: [characteristic polynomial, 矩阵的特征值]
