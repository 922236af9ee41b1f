- name: Pythagorean theorem
  topic: Geometry
  formula: a^2 + b^2 = c^2
  where: legs a and b, and hypotenuse c
  description: Relates the hypotenuse of a right triangle to its two legs.
  also:
    - a ladder leaning on a wall, or the diagonal of a rectangle
    - Walk north and then east. How far are you from the start?
    - Find the missing side of a right-angled triangle
    - the diagonal of a screen, a door or a field from its width and height
    - the length of a wire from the top of a pole to the ground
    - 勾股定理：直角三角形的斜边
    - 梯子靠墙，已知两条直角边求第三边
    - 长方形的对角线有多长
    - 旗杆拉绳、折断的竹子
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
    - the diagonal of a square from its side
    - 特殊直角三角形
    - 含三十度角或等腰的直角三角形的边长
    - 正方形的对角线与边长；三十度所对的直角边是斜边的一半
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
    - relates the area of a triangle to its semiperimeter
    - 三角形内切圆的半径
    - 与三角形三边都相切的圆
    - 内心到各边的距离
- name: Circumradius
  topic: Geometry
  formula: 'R = \frac{abc}{4K}'
  where: area K
  description: The radius of the circle circumscribed about a triangle, which passes through its vertices.
  also:
    - How large is the circumcircle, the circle through a triangle's three corners?
    - the diameter of the circle in which a triangle is inscribed
    - 三角形外接圆的半径
    - 经过三角形三个顶点的圆
    - 外心到顶点的距离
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
    - the weight of a scale model, or the paint for a larger copy
    - the ratio of the areas of two similar triangles
    - 相似图形的面积比与体积比
    - 边长扩大几倍，面积和体积扩大几倍
    - 相似比，按比例放大或缩小
    - 用影子的长度测量树高
- name: Angles of a polygon
  topic: Geometry
  formula: S = 180(n - 2)
  where: in degrees; the exterior angles add up to 360
  description: The sum of the interior angles of a polygon with any number of sides.
  also:
    - each angle of a regular pentagon, hexagon or octagon
    - How many degrees is one corner of a regular polygon?
    - How many sides has a polygon whose angles add up to a given total?
    - 多边形的内角和
    - 正多边形的每个内角或外角是多少度
    - 已知内角和求边数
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
    - the cross-section of a ditch or a dam
    - 梯形的面积
    - 已知上底、下底和高求面积
    - 堤坝、水渠的横截面积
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
