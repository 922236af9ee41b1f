- name: Pythagorean theorem
  topic: Geometry
  formula: a^2 + b^2 = c^2
  where: legs a and b, and hypotenuse c
  description: Relates the hypotenuse of a right triangle to its two legs.
  also:
    - a ladder leaning on a wall, or the diagonal of a rectangle
    - Walk north and then east. How far are you from the start?
    - Find the missing side of a right-angled triangle
    - 勾股定理：直角三角形的斜边
    - 梯子靠墙，已知两条直角边求第三边
- name: Special right triangles
  topic: Geometry
  formula:
    - c = 2a
    - 'b = \sqrt{3} a'
    - 'd = \sqrt{2} s'
  where: a, b and c face 30, 60 and 90 degrees; d is the diagonal of a square of side s
  description: The side ratios of half an equilateral triangle and of half a square.
  also:
    - 30-60-90 and 45-45-90 triangles
    - Find the sides of an isosceles right triangle, or one with a thirty degree angle
    - 特殊直角三角形
    - 含三十度角或等腰的直角三角形的边长
- name: Area of a triangle
  topic: Geometry
  formula:
    - 'K = \frac{1}{2} c h'
    - 'K = \frac{1}{2} ab \sin C'
  where: h is the height over c; C is the angle between a and b
  description: A triangle's area from a base and its height, or from two sides and the angle between them.
  also:
    - How big is a triangle with a known base and altitude?
    - 三角形的面积：底乘高，两边及夹角
    - 已知底和高求三角形面积
- name: Heron's formula
  topic: Geometry
  formula: 'K = \sqrt{s(s - a)(s - b)(s - c)}'
  where: s is half the perimeter
  description: A triangle's area from the lengths of its three sides alone.
  also:
    - A triangle has three given side lengths and no known height. What is its area?
    - 海伦公式：已知三边求三角形面积
    - 只知道三条边长，三角形有多大
- name: Equilateral triangle
  topic: Geometry
  formula:
    - 'K = \frac{\sqrt{3}}{4} a^2'
    - 'h = \frac{\sqrt{3}}{2} a'
  where: side a; a regular hexagon is six of these
  description: The area and height of a triangle with all sides equal.
  also:
    - area of a regular hexagon
    - Find the altitude or area of an equilateral triangle from its side
    - 等边三角形、正六边形的面积
    - 正三角形的高
- name: Inradius
  topic: Geometry
  formula: 'r = \frac{K}{s}'
  where: area K; s is half the perimeter
  description: The radius of the circle inscribed in a triangle, which touches all three sides.
  also:
    - How large is the incircle, the biggest circle that fits inside a triangle?
    - 三角形内切圆的半径
    - 与三角形三边都相切的圆
- name: Circumradius
  topic: Geometry
  formula: 'R = \frac{abc}{4K}'
  where: area K
  description: The radius of the circle circumscribed about a triangle, which passes through its vertices.
  also:
    - How large is the circumcircle, the circle through a triangle's three corners?
    - 三角形外接圆的半径
    - 经过三角形三个顶点的圆
- name: Angle bisector theorem
  topic: Geometry
  formula: '\frac{m}{n} = \frac{c}{b}'
  where: the bisector from A cuts BC into m, next to c, and n
  description: A bisector of a triangle's angle divides the opposite side in the ratio of the other two.
  also:
    - A line splits an angle of a triangle in half. Into what pieces does it cut the far side?
    - 角平分线定理
    - 平分内角的线把对边分成的两段之比
- name: Length of a median
  topic: Geometry
  formula: 'm = \frac{1}{2}\sqrt{2b^2 + 2c^2 - a^2}'
  where: m goes to the side a
  description: The distance from a triangle's vertex to the midpoint of the opposite side.
  also:
    - Apollonius' theorem
    - How long is a median of a triangle with known sides?
    - 三角形的中线长
    - 顶点到对边中点的线段有多长
- name: Stewart's theorem
  topic: Geometry
  formula: b^2 m + c^2 n = a(d^2 + mn)
  where: d cuts the side a into m, next to c, and n
  description: The length of any cevian, a segment from a vertex to the opposite side.
  also:
    - Find the distance from a vertex to a given point on the opposite side of a triangle
    - 斯图尔特定理
    - 顶点到对边上任一点的距离
- name: Centroid
  topic: Geometry
  formula:
    - 'x = \frac{x_1 + x_2 + x_3}{3}'
    - 'y = \frac{y_1 + y_2 + y_3}{3}'
  where: 'it cuts each median in the ratio 2 : 1'
  description: The balance point of a triangle, where its medians meet.
  also:
    - Find the centre of mass of a triangle from its corners
    - 三角形的重心
    - 三条中线的交点坐标
- name: Similar figures
  topic: Geometry
  formula:
    - '\frac{K_2}{K_1} = k^2'
    - '\frac{V_2}{V_1} = k^3'
  where: all lengths are scaled by k
  description: When a shape is enlarged, area grows as the square of the scale and volume as its cube.
  also:
    - If every length is doubled, what happens to the area or the volume?
    - Similar triangles, shadows and scale models
    - 相似图形的面积比与体积比
    - 边长扩大几倍，面积和体积扩大几倍
- name: Angles of a polygon
  topic: Geometry
  formula: S = 180(n - 2)
  where: in degrees; the exterior angles add up to 360
  description: The sum of the interior angles of a polygon with any number of sides.
  also:
    - each angle of a regular pentagon, hexagon or octagon
    - How many degrees is one corner of a regular polygon?
    - 多边形的内角和
    - 正多边形的每个内角或外角是多少度
- name: Diagonals of a polygon
  topic: Geometry
  formula: 'N = \frac{n(n - 3)}{2}'
  description: Counts the segments that join non-adjacent vertices of a polygon.
  also:
    - How many diagonals can be drawn in a convex polygon?
    - 多边形对角线的条数
    - 凸多边形共有几条对角线
- name: Area of a trapezoid
  topic: Geometry
  formula: 'K = \frac{a + b}{2} h'
  where: parallel sides a and b, which are h apart
  description: The area of a quadrilateral with two parallel sides.
  also:
    - trapezium or parallelogram
    - A field has two parallel bases and a known height. How big is it?
    - 梯形的面积
    - 已知上底、下底和高求面积
- name: Area of a rhombus
  topic: Geometry
  formula: 'K = \frac{p q}{2}'
  where: perpendicular diagonals p and q
  description: The area of a rhombus or a kite from its diagonals.
  also:
    - A diamond shape has diagonals of known length. How big is it?
    - 菱形的面积
    - 对角线互相垂直的四边形的面积
- name: Area of a regular polygon
  topic: Geometry
  formula: 'K = \frac{n a^2}{4 \tan(\pi / n)}'
  where: n sides of length a
  description: The area of a polygon with equal sides and equal angles.
  also:
    - How big is a regular pentagon or octagon with a given side or apothem?
    - 正多边形的面积
    - 已知边长求正五边形、正八边形的面积
- name: Circle
  topic: Geometry
  formula:
    - 'C = 2\pi r'
    - 'K = \pi r^2'
  description: The circumference and the area of a circle from its radius.
  also:
    - the distance a wheel rolls, or the size of a round pizza or pond
    - How far is it around a circular track, and how much ground is inside, given the diameter?
    - 圆的周长与面积
    - 圆形花坛绕一圈多长，占地多大
- name: Arc and sector
  topic: Geometry
  formula:
    - 'L = r\theta'
    - 'K = \frac{1}{2} r^2 \theta'
  where: the central angle is in radians
  description: The arc length and the area of a slice of a circle.
  also:
    - How long is the arc, or how big is the wedge, cut off by a central angle?
    - 扇形的弧长与面积
    - 已知半径和圆心角求弧的长度
- name: Inscribed angle
  topic: Geometry
  formula: '\alpha = \frac{\theta}{2}'
  where: theta is the central angle on the same arc
  description: An angle with its vertex on a circle is half the arc that it cuts off.
  also:
    - Points lie on a circle. Find the angle that an arc or a diameter subtends
    - 圆周角定理：圆周角与圆心角
    - 同弧所对的角，直径所对的角是直角
- name: Chord length
  topic: Geometry
  formula: 'L = 2\sqrt{r^2 - d^2}'
  where: the chord is d from the centre
  description: The length of a chord from its distance to the circle's centre.
  also:
    - How far from the centre is a chord of a given length?
    - 垂径定理：弦长与弦心距
    - 直线被圆截得的线段有多长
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
    - 鞋带公式：由顶点坐标求面积
    - 已知各顶点的坐标，图形有多大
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
    - 点到直线的距离
    - 一点到一条直线的垂线段有多长
