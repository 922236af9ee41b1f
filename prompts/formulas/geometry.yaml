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
  examples:
    - A right triangle has legs 9 and 40. How long is its longest side?
    - A hiker goes 15 km south and 8 km west. How far is camp as the crow flies?
    - A 13 ft ladder stands 5 ft from a house. How high does it reach?
    - △ABC中∠C = 90°，AC = 7，BC = 24，求AB
    - 操场长80米宽60米，斜着穿过去要走多远？
    - A gate is 3 m wide and 1.6 m high. How long is a brace from corner to corner?
    - A tree snaps 6 m up and its tip lands 8 m from the trunk. How tall was it?
    - 一扇门高2米宽1.5米，能通过的最宽木板是多少？
    - A guy wire runs from the top of a 24 ft mast to a peg 10 ft from its foot. How long is it?
    - 小船向东行6海里再向北行8海里，离出发点多远？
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
  examples:
    - A right triangle has a 60° angle and hypotenuse 14. Find the shorter leg.
    - A square has side 6. How far apart are opposite corners?
    - 直角三角形有一个角是45°，斜边为10，求直角边
    - A baseball diamond has sides of 90 ft. How far is home plate from second base?
    - 三角板的一个角是30°，最短边是5，另外两边多长？
    - A square tile is cut corner to corner. How long is the cut if the tile is 20 cm wide?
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
  examples:
    - A triangular sail has base 4 m and height 7 m. How much cloth is it?
    - Two sides of a triangle are 6 and 11 with 30° between them. Find the area.
    - 三角形菜地底12米、高5米，占地多少？
    - △ABC中 a = 4，b = 9，C = 60°，求面积
    - A gable is 8 m wide and rises 3 m to its peak. How much wall is there to paint?
    - 红领巾底边100厘米、高33厘米，要用多少布？
    - A pennant is 30 cm along the pole and sticks out 50 cm to its tip. How much fabric is it?
- name: Heron's formula
  topic: Geometry
  formula: 'K = \sqrt{s(s - a)(s - b)(s - c)}'
  where: s is half the perimeter
  description: A triangle's area from the lengths of its three sides alone.
  also:
    - A triangle has three given side lengths and no known height. What is its area?
    - 海伦公式：已知三边求三角形面积
    - 只知道三条边长，三角形有多大
  examples:
    - A triangular field is fenced by lengths of 9, 10 and 17 m. How much land is inside?
    - Find the area of triangle ABC with AB = 11, BC = 13 and CA = 20.
    - 一块三角形地三边长为10、17、21米，求它的面积
    - I measured all three edges of a triangular lawn but can't measure its height. How much turf do I need?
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
  examples:
    - Each side of a triangle is 10. What is its area?
    - A honeycomb cell is a regular hexagon of side 3. Find its area.
    - 三条边都是8的三角形，高和面积是多少？
    - A warning sign has three equal edges of 60 cm. How tall is it?
    - 六角形地砖每边长20厘米，一块有多大？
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
  examples:
    - What is the biggest disc that can be cut from a triangle with sides 8, 15 and 17?
    - A circle is tangent to every side of a triangle of area 84 and perimeter 42. Find its radius.
    - 从三角形铁皮上剪下最大的圆，半径是多少？
    - A round fountain must touch all three edges of a triangular plaza. How wide can it be?
    - 三角形空地里修一个尽量大的圆形水池，半径多少？
    - 直角三角形两直角边为6和8，里面能放下的最大的圆有多大？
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
  examples:
    - A circle passes through all the vertices of a triangle with sides 6, 7 and 9. Find its radius.
    - A mast is equally far from three villages. How far is it from each?
    - 边长为5、7、8的三角形三个顶点都在同一个圆上，求圆的半径
    - Three posts stand 10, 12 and 14 m apart. How big is the ring that runs through all of them?
    - 到三角形三个顶点一样远的点，离顶点多远？
    - What is the smallest round plate that covers an acute triangle with sides 13, 14, 15?
- name: Angle bisector theorem
  topic: Geometry
  formula: '\frac{m}{n} = \frac{c}{b}'
  where: the bisector from A cuts BC into m, next to c, and n
  description: A bisector of a triangle's angle divides the opposite side in the ratio of the other two.
  also:
    - A line splits an angle of a triangle in half. Into what pieces does it cut the far side?
    - 角平分线定理
    - 平分内角的线把对边分成的两段之比
  examples:
    - In triangle ABC, AD bisects angle A, with AB = 9, AC = 6 and BC = 10. Find BD.
    - △ABC中AD平分∠BAC，AB = 8，AC = 12，求BD∶DC
    - A ray halves one corner of a triangle. Where does it hit the opposite edge?
    - 把三角形的一个角对折，折痕把对边分成多长的两段？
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
  examples:
    - In triangle ABC, M is the midpoint of BC, with AB = 7, AC = 9 and BC = 8. Find AM.
    - △ABC三边为5、6、7，D是BC的中点，求AD
    - A path runs from one corner of a triangular park to the middle of the far edge. How long is it?
    - 从三角形一角连到对边正中间的线有多长？
- name: Stewart's theorem
  topic: Geometry
  formula: b^2 m + c^2 n = a(d^2 + mn)
  where: d cuts the side a into m, next to c, and n
  description: The length of any cevian, a segment from a vertex to the opposite side.
  also:
    - Find the distance from a vertex to a given point on the opposite side of a triangle
    - 斯图尔特定理
    - 顶点到对边上任一点的距离
  examples:
    - D lies on side BC with BD = 3 and DC = 5, and AB = 6, AC = 8. Find AD.
    - △ABC中点D在BC上，BD = 2，DC = 4，已知AB和AC，求AD
    - A line from a corner cuts the opposite edge into pieces of known length. How long is the line?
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
  examples:
    - Where would a triangular plate with corners (0, 2), (6, 1) and (3, 9) balance on a pin?
    - The medians of ABC meet at G and AD = 12. Find AG.
    - 均匀三角形薄板用一根手指顶在哪里能平衡？
    - 三角形纸板的三个顶点是(0,0)、(9,0)、(3,6)，用针顶在哪里不会倒？
    - 三个顶点坐标已知，三块等重的砝码的平衡点在哪？
