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
    - area of a circle
    - circumference of a circle
    - 圆的面积
  examples:
    - A round table is 1.4 m across. What is the area of its top?
    - How much fence goes round a pond of radius 9 m?
    - A coin's rim measures 8π. Find its radius.
    - 半径7米的圆形草坪有多大？
    - 绕树干一圈的绳子长157厘米，树干直径是多少？
    - A bike wheel is 70 cm in diameter. How far does it go in 100 turns?
    - A radio mast reaches 30 km in every direction. What area does it cover?
    - 一只羊用4米长的绳子拴在木桩上，能吃到多大范围的草？
    - A dog on a 5 m leash tied to a stake can roam over how much lawn?
    - 摩天轮直径80米，坐一圈经过多少米？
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
  examples:
    - A 12-inch pizza is cut into 45° slices. What is the area of one?
    - How far does the tip of a 9 cm minute hand move in 25 minutes?
    - 半径10、张角72°的扇面有多大？
    - 弯道半径50米，转过40度，弯道有多长？
    - A searchlight reaches 200 m and sweeps through 80°. How much ground does it light?
    - A swing on 3 m ropes moves through 50 degrees. How far does the seat travel?
    - 把圆形蛋糕切下60度的一块，这块上表面有多大？
    - A sprinkler throws water 8 m and turns through 135 degrees. How much lawn gets wet?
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
  examples:
    - A, B and C lie on a circle with centre O, and ∠AOB = 110°. Find ∠ACB.
    - AB is a diameter and C is on the circle. What is angle ACB?
    - 点A、B、C在⊙O上，∠BAC = 35°，求∠BOC
    - A chord subtends 100° at the centre. What does it subtend at a point on the rim?
    - 从圆周上看一段弧的张角，与从圆心看有什么关系？
    - A minor arc measures 84 degrees. At what angle is it seen from a point on the rest of the circle?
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
  examples:
    - A line passes 5 from the centre of a circle of radius 13. How much of it is inside?
    - A chord 16 long is drawn in a circle of radius 10. How far is it from the centre?
    - 圆的半径是17，弦AB长30，圆心到AB有多远？
    - A straight road cuts through a round park, passing 60 m from its middle. How long is the part inside?
    - 把圆木锯开，锯缝离中心一定距离，切口有多宽？
    - 圆形隧道半径5米，路面离圆心3米，路面多宽？
- name: Power of a point
  topic: Geometry
  formula: 'PA \cdot PB = PC \cdot PD'
  where: lines through P meet the circle at A, B and at C, D; for a tangent, C = D
  description: Relates the pieces of intersecting chords, secants and tangents of a circle.
  also:
    - Two chords cross inside a circle, or a tangent and a secant meet outside. Find the missing segment
    - 圆幂定理：相交弦、切割线
    - 圆内两条弦相交，求其中一段的长
  examples:
    - From P outside a circle, tangent PT = 6 and a secant meets the circle at A and B with PA = 4. Find PB.
    - 弦AB与弦CD交于E，AE = 2，EB = 9，CE = 3，求ED
    - 从圆外一点引切线和割线，求切线长
    - Two straight paths cross inside a round park. Three of the four pieces are known. How long is the fourth?
    - 过同一点的两条直线与圆相交，各段长度有什么关系？
- name: Ptolemy's theorem
  topic: Geometry
  formula: p q = ac + bd
  where: sides a, b, c, d in order, and diagonals p and q
  description: Relates the diagonals and the sides of a quadrilateral inscribed in a circle.
  also:
    - Find a diagonal of a cyclic quadrilateral
    - 托勒密定理：圆内接四边形的对角线
    - 四点共圆时对角线之积
  examples:
    - ABCD is inscribed in a circle with sides 2, 5, 6, 9. Find AC × BD.
    - 四边形ABCD内接于圆，已知四边和AC，求BD
    - Four points lie on one circle. How are the six distances between them related?
    - 圆上四个点之间的六条线段有什么关系？
- name: Brahmagupta's formula
  topic: Geometry
  formula: 'K = \sqrt{(s - a)(s - b)(s - c)(s - d)}'
  where: s is half the perimeter
  description: The area of a cyclic quadrilateral from its four sides.
  also:
    - How big is a quadrilateral whose corners lie on a circle?
    - 圆内接四边形的面积
    - 四点共圆，已知四条边求面积
  examples:
    - A quadrilateral with sides 3, 6, 7, 10 is inscribed in a circle. Find its area.
    - 四个顶点都在圆上的四边形边长为2、5、10、11，求面积
    - What is the largest area that four hinged rods of given lengths can enclose?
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
  examples:
    - Find the area of the triangle with vertices (2, 1), (7, 3) and (-1, 6).
    - A surveyor has the coordinates of each corner of a plot. How much land is it?
    - 求以A(1,1)、B(6,2)、C(3,8)为顶点的图形的面积
    - 地块四个角的位置是(0,0)、(8,1)、(7,6)、(2,5)，这块地多大？
- name: Pick's theorem
  topic: Geometry
  formula: 'K = N + \frac{B}{2} - 1'
  where: N lattice points inside and B on the boundary
  description: The area of a polygon on a grid from the lattice points that it covers.
  also:
    - Count the grid dots inside and on the edge of a shape to get its area
    - 皮克定理：格点多边形的面积
    - 方格纸上数内部和边界的点求面积
  examples:
    - A polygon on a geoboard has 9 pegs inside and 12 on its boundary. Find its area.
    - 钉子板上的图形内部有6个点，边上有10个点，面积是多少？
    - Trees grow at every grid point. How big is a plot, from the trees inside it and on its fence?
    - 顶点都在格点上的图形，怎样靠数点算面积？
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
  examples:
    - How close does the line 5x - 12y + 7 = 0 come to (3, -2)?
    - A house at given coordinates needs the shortest path to a straight road. How long is it?
    - 求点P(2,-1)到 4x + 3y + 5 = 0 的最短距离
    - A ship follows the course y = 3x - 4. What is its nearest approach to a buoy at (5, 0)?
    - 村庄在(4,5)，公路是直线 x + y = 1，到公路最近要走多远？
    - How near does the path y = 2x + 9 pass to a tower at (1, 1)?
