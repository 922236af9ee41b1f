- name: Circle
  topic: Geometry
  formula:
    - 'C = 2\pi r'
    - 'K = \pi r^2'
  description: The circumference and the area of a circle from its radius.
  also:
    - the distance a wheel rolls, or the size of a round pizza or pond
    - How far is it around a circular track, and how much ground is inside, given the diameter?
    - How many turns does a bicycle tyre make in a mile?
    - the grass that a tethered goat or a sprinkler can reach
    - 圆的周长与面积
    - 圆形花坛绕一圈多长，占地多大
    - 车轮滚动一周的距离
    - 圆形桌面、圆环的面积
- name: Arc and sector
  topic: Geometry
  formula:
    - 'L = r\theta'
    - 'K = \frac{1}{2} r^2 \theta'
  where: the central angle is in radians
  description: The arc length and the area of a slice of a circle.
  also:
    - How long is the arc, or how big is the wedge, cut off by a central angle?
    - the area swept by a pendulum, a wiper or a clock hand
    - a slice of pie or pizza with a given angle
    - 扇形的弧长与面积
    - 已知半径和圆心角求弧的长度
    - 扇子、分针扫过的面积，针尖走过的路程
- name: Inscribed angle
  topic: Geometry
  formula: '\alpha = \frac{\theta}{2}'
  where: theta is the central angle on the same arc
  description: An angle with its vertex on a circle is half the arc that it cuts off.
  also:
    - Points lie on a circle. Find the angle that an arc or a diameter subtends
    - The angle at the centre is twice the angle at the circumference
    - Thales' theorem, and opposite angles of a cyclic quadrilateral
    - 圆周角定理：圆周角与圆心角
    - 同弧所对的角，直径所对的角是直角
    - 圆周角等于圆心角的一半
- name: Chord length
  topic: Geometry
  formula: 'L = 2\sqrt{r^2 - d^2}'
  where: the chord is d from the centre
  description: The length of a chord from its distance to the circle's centre.
  also:
    - How far from the centre is a chord of a given length?
    - the width of the water in a round pipe, or the span of a circular arch
    - 垂径定理：弦长与弦心距
    - 直线被圆截得的线段有多长
    - 已知半径和圆心到弦的距离，求弦的长
    - 拱桥的跨度，水管中水面的宽度
- name: Power of a point
  topic: Geometry
  formula: 'PA \cdot PB = PC \cdot PD'
  where: lines through P meet the circle at A, B and at C, D; for a tangent, C = D
  description: Relates the pieces of intersecting chords, secants and tangents of a circle.
  also:
    - Two chords cross inside a circle, or a tangent and a secant meet outside. Find the missing segment
    - 圆幂定理：相交弦、切割线
    - 圆内两条弦相交，求其中一段的长
- name: Ptolemy's theorem
  topic: Geometry
  formula: p q = ac + bd
  where: sides a, b, c, d in order, and diagonals p and q
  description: Relates the diagonals and the sides of a quadrilateral inscribed in a circle.
  also:
    - Find a diagonal of a cyclic quadrilateral
    - 托勒密定理：圆内接四边形的对角线
    - 四点共圆时对角线之积
- name: Brahmagupta's formula
  topic: Geometry
  formula: 'K = \sqrt{(s - a)(s - b)(s - c)(s - d)}'
  where: s is half the perimeter
  description: The area of a cyclic quadrilateral from its four sides.
  also:
    - How big is a quadrilateral whose corners lie on a circle?
    - 圆内接四边形的面积
    - 四点共圆，已知四条边求面积
- name: Shoelace formula
  topic: Geometry
  formula: 'K = \frac{1}{2}\lvert x_1 y_2 - x_2 y_1 + x_2 y_3 - x_3 y_2 + x_3 y_1 - x_1 y_3 \rvert'
  where: vertices in order; go on in the same way for more
  description: The area of a polygon from the coordinates of its vertices.
  also:
    - A triangle or quadrilateral has its corners at given points. Find the enclosed area
    - area of a triangle in the coordinate plane with three given vertices
    - 鞋带公式：由顶点坐标求面积
    - 已知各顶点的坐标，图形有多大
    - 坐标系中三点围成的三角形面积
- name: Pick's theorem
  topic: Geometry
  formula: 'K = N + \frac{B}{2} - 1'
  where: N lattice points inside and B on the boundary
  description: The area of a polygon on a grid from the lattice points that it covers.
  also:
    - Count the grid dots inside and on the edge of a shape to get its area
    - 皮克定理：格点多边形的面积
    - 方格纸上数内部和边界的点求面积
- name: Distance from a point to a line
  topic: Geometry
  formula: 'd = \frac{\lvert a x_0 + b y_0 + c \rvert}{\sqrt{a^2 + b^2}}'
  where: the line is ax + by + c = 0
  description: The shortest distance from a point to a straight line.
  also:
    - How far is a point, or the origin, from a given line?
    - the gap between two parallel lines
    - 点到直线的距离
    - 一点到一条直线的垂线段有多长
    - 两条平行线之间的距离
