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
    - cos plus i sin, raised to the nth power
    - 棣莫弗定理：复数的乘方
    - 求一个复数的很多次方
    - 用三角形式计算复数的高次幂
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
    - the scalar or inner product, and the work done by a force
    - 向量的数量积：夹角与垂直
    - 两个向量所成的角，是否互相垂直
    - 向量的内积、点乘
- name: Cross product
  topic: Precalculus
  formula: 'u \times v = (u_2 v_3 - u_3 v_2, u_3 v_1 - u_1 v_3, u_1 v_2 - u_2 v_1)'
  description: A vector perpendicular to two others, whose length is the area of their parallelogram.
  also:
    - Find a normal to the plane that two vectors span
    - torque, or the area of a triangle in space
    - 向量的叉积，法向量
    - 同时垂直于两个向量的向量
    - 向量积，外积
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
    - the determinant of a square matrix
    - 二阶行列式
    - 求矩阵的行列式的值
    - 矩阵是否可逆、是否奇异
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
