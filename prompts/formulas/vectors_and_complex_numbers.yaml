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
  examples:
    - Express (-3, 3) as (r, θ).
    - A radar sees a boat 10 km away at an angle of 30°. What are its x and y?
    - 把 ρ = 4cos θ 化成x、y的方程
    - 知道到原点的距离和方向角，求横纵坐标
    - Describe the point (0, -5) by how far it is from the origin and in which direction.
    - 点(1,√3)用长度和角度怎么表示？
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
  examples:
    - Convert (ρ, θ, φ) = (6, π/4, π/3) to (x, y, z).
    - How do latitude, longitude and radius give a position in space?
    - 由半径、方位角和天顶角求点的 x、y、z
    - A satellite is at a known range, azimuth and angle from the pole. Find its x, y and z.
    - 用经度、纬度和半径确定空间位置
- name: Euler's formula
  topic: Precalculus
  formula: 'e^{i\theta} = \cos\theta + i \sin\theta'
  description: Writes a complex number in exponential or polar form.
  also:
    - Evaluate e to an imaginary power
    - 复数的指数形式与三角形式
    - e 的虚数次方
  examples:
    - Evaluate e^(iπ/3).
    - Write 1 + i√3 as r e^(iθ).
    - 为什么 e^(iπ) = -1？
    - 指数函数和正弦、余弦通过虚数怎样联系？
    - How is the exponential of an imaginary number related to sine and cosine?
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
  examples:
    - Compute (√3 - i)^12.
    - Simplify (cos 20° + i sin 20°)^9.
    - 计算 (1 - i)¹⁶
    - Find $(-1+i\sqrt{3})^{30}$.
    - How do I multiply a complex number by itself 50 times without expanding?
    - 复数自乘很多次，长度和角度怎样变？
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
  examples:
    - Solve z^7 = 1 over the complex numbers.
    - If ω^3 = 1 and ω is not 1, find 1 + ω + ω^2.
    - 求 x⁵ = 1 的所有复数根
    - Which numbers, real or not, have an eighth power of 1?
    - 哪些复数自乘六次后等于1？
    - Which complex numbers give 1 when raised to the sixth power?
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
  examples:
    - Find the angle between u = (2, -1, 2) and v = (3, 0, 4).
    - For which k are (k, 3) and (6, -4) orthogonal?
    - 已知 a = (2,5)，b = (-1,3)，求 a·b
    - How much do two arrows point the same way? Multiply their components in pairs and add.
    - 力 F = (2,6) 使物体位移 s = (5,1)，做了多少功？
    - A force (3, 4) pushes a crate along (10, 2). How much work is done?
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
  examples:
    - Find a vector at right angles to both (1, 4, 0) and (2, -1, 3).
    - Find the area of the parallelogram with edges u = (3, 1, 2) and v = (0, 2, 5).
    - 已知 a = (1,2,-1)，b = (3,0,2)，求 a × b
    - Which direction is square to both of two directions in space?
    - 已知平面内两个方向，求与这个平面垂直的方向
    - I need a direction sticking straight out of the plane containing two given arrows.
- name: Vector projection
  topic: Precalculus
  formula: 'p = \frac{u \cdot v}{v \cdot v} v'
  where: the projection of u onto v
  description: The component of one vector along the direction of another.
  also:
    - Project a vector onto a line or another vector
    - 向量的投影
    - 一个向量在另一个向量方向上的分量
  examples:
    - How much of the vector (5, 2) points along (3, 4)?
    - What shadow does one arrow cast on the direction of another?
    - 求 a = (4,1) 沿 b = (1,1) 方向的那一部分
    - 力沿斜面方向的分力有多大？
    - Split (6, 1, 3) into a piece parallel to (1, 2, 2) and a piece perpendicular to it.
    - Find the part of (2, 7, 1) that is parallel to (1, 0, 1).
- name: Scalar triple product
  topic: Precalculus
  formula: 'V = \lvert u \cdot (v \times w) \rvert'
  description: The volume of the parallelepiped spanned by three vectors.
  also:
    - Are three vectors coplanar, and how big is the box that they span?
    - 混合积：平行六面体的体积
    - 三个向量是否共面
  examples:
    - Find the volume of the slanted box with edges (1, 0, 2), (3, 1, 0) and (0, 4, 1).
    - 以三个空间向量为棱的立体体积是多少？
    - Do the arrows (1, 2, 0), (0, 1, 3) and (2, 5, 3) lie flat in one plane?
    - 三根不共面的棱撑起的斜盒子有多大？
- name: Distance from a point to a plane
  topic: Precalculus
  formula: 'D = \frac{\lvert a x_0 + b y_0 + c z_0 + d \rvert}{\sqrt{a^2 + b^2 + c^2}}'
  where: the plane is ax + by + cz + d = 0
  description: The shortest distance from a point in space to a plane.
  also:
    - How far is a point in three dimensions from a given plane?
    - 点到平面的距离
    - 空间中一点离一个平面有多远
  examples:
    - How far is (1, -2, 4) from 2x + y - 2z + 3 = 0?
    - 求点(3,0,1)到 x - 2y + 2z = 8 的最短距离
    - A lamp hangs at (2, 3, 9) above the sloping floor x + 2y + 2z = 5. How far is it from the floor?
    - 空间中一点到一面斜墙最近有多远？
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
  examples:
    - Compute det [[4, 7], [2, 5]].
    - For which k is the matrix [[k, 6], [3, 2]] singular?
    - 线性变换把图形的面积放大几倍？
    - 计算 det [[3,1],[8,6]]
    - Evaluate \begin{vmatrix} 6 & 2 \\ 5 & 3 \end{vmatrix}.
    - By what factor does \begin{pmatrix} 2 & 1 \\ 5 & 4 \end{pmatrix} change areas?
- name: Inverse of a matrix
  topic: Precalculus
  formula: '\begin{pmatrix} a & b \\ c & d \end{pmatrix}^{-1} = \frac{1}{ad - bc} \begin{pmatrix} d & -b \\ -c & a \end{pmatrix}'
  description: The two-by-two matrix that undoes another.
  also:
    - Which matrix multiplies a given one to give the identity?
    - 逆矩阵
    - 求一个二阶矩阵的逆
  examples:
    - Find A^-1 for A = [[3, 5], [1, 2]].
    - How do I reverse a linear transformation, or solve AX = B for X?
    - 已知 A = [[2,1],[7,4]]，求使 AB = E 的矩阵B
    - A message was encoded by multiplying by \begin{pmatrix} 5 & 2 \\ 2 & 1 \end{pmatrix}. Which matrix decodes it?
    - Find the matrix that cancels \begin{pmatrix} 1 & 3 \\ 2 & 7 \end{pmatrix}.
    - 哪个矩阵能把一个线性变换还原回去？
- name: Rotation matrix
  topic: Precalculus
  formula: 'R = \begin{pmatrix} \cos\theta & -\sin\theta \\ \sin\theta & \cos\theta \end{pmatrix}'
  where: anticlockwise about the origin
  description: Turns a point of the plane through an angle about the origin.
  also:
    - Where does a point go when it is rotated counterclockwise by some degrees?
    - 旋转矩阵：点绕原点旋转
    - 把一个点逆时针转一个角度后的坐标
  examples:
    - Rotate (4, -2) by 60° about the origin.
    - Which linear map spins the plane through an angle θ?
    - 点(2,5)绕原点转45°后到哪里？
    - A game sprite at (5, 0) is swung 30 degrees round the origin. New position?
    - 把图形绕原点转一个角度，新的坐标怎么算？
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
  examples:
    - Find λ such that Av = λv for A = [[4, 1], [2, 3]].
    - Which directions does a linear map only stretch, and by how much?
    - 求使 det(A - λE) = 0 的 λ
    - 哪些向量经过矩阵变换后方向不变，只伸缩？
    - 矩阵作用在某些向量上只相当于乘一个数，这个数怎么求？
    - A transformation leaves some arrows on their own line and just scales them. Find the scale factors.
