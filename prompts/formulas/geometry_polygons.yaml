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
  examples:
    - Two solids of the same shape have heights 4 and 10. What is the ratio of their volumes?
    - A 2 m pole casts a 3 m shadow while a tower casts 45 m. How tall is the tower?
    - A photo is enlarged to three times its width. How many times as much paper does it take?
    - 两个形状相同的三角形对应边之比为2∶5，面积之比是多少？
    - 模型按1∶20制作，实物的体积是模型的几倍？
    - A toy has the same shape as a real car at one tenth the length. How do their surfaces compare?
    - Triangles ABC and DEF have equal angles, with AB = 4, DE = 10. If ABC has area 12, find that of DEF.
    - 把正方体每条棱放大到3倍，重量变为几倍？
    - A large pizza box is the same shape as a small one but 1.5 times as long. How many times more does it hold?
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
  examples:
    - What do the inside angles of a nonagon add up to?
    - Each exterior angle of a regular polygon is 24°. How many sides has it?
    - 七边形所有的角加起来是多少度？
    - A floor tile has 8 equal sides and corners. How wide is each corner?
    - Four angles of a pentagon are 100°, 95°, 120° and 110°. Find the fifth.
    - 正六边形螺母的每个角有多大？
    - At what angle do neighbouring edges of a regular 20-sided figure meet?
- name: Diagonals of a polygon
  topic: Geometry
  formula: 'N = \frac{n(n - 3)}{2}'
  description: Counts the segments that join non-adjacent vertices of a polygon.
  also:
    - How many diagonals can be drawn in a convex polygon?
    - 多边形对角线的条数
    - 凸多边形共有几条对角线
  examples:
    - How many segments join corners of a 15-gon without being sides?
    - A polygon has 54 diagonals. How many vertices has it?
    - 连接九边形不相邻的顶点，能连多少条线段？
    - How many straight lines can be drawn across a 12-sided shape from corner to corner?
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
  examples:
    - A plot has parallel edges of 14 m and 22 m that are 9 m apart. Find its area.
    - 一块地有两条边平行，分别长6米和11米，相距4米，求面积
    - A canal's section is 6 m wide at the top, 2 m at the bottom and 3 m deep. How big is it?
    - 只有一组对边平行的四边形，面积怎么算？
    - 水渠口宽3米，底宽1米，深2米，截面有多大？
- name: Area of a rhombus
  topic: Geometry
  formula: 'K = \frac{p q}{2}'
  where: perpendicular diagonals p and q
  description: The area of a rhombus or a kite from its diagonals.
  also:
    - A diamond shape has diagonals of known length. How big is it?
    - 菱形的面积
    - 对角线互相垂直的四边形的面积
  examples:
    - A kite's two perpendicular sticks are 50 cm and 80 cm. How much paper covers it?
    - 四条边都相等的四边形对角线为10和24，求面积
    - 风筝的两根骨架互相垂直，求风筝的面积
    - A quadrilateral's diagonals measure 16 and 9 and are perpendicular. Find its area.
    - Find the area of a quadrilateral whose diagonals, 12 and 7, cross at right angles.
    - 一块菱形玻璃两对顶点分别相距30和40厘米，有多大？
- name: Area of a regular polygon
  topic: Geometry
  formula: 'K = \frac{n a^2}{4 \tan(\pi / n)}'
  where: n sides of length a
  description: The area of a polygon with equal sides and equal angles.
  also:
    - How big is a regular pentagon or octagon with a given side or apothem?
    - 正多边形的面积
    - 已知边长求正五边形、正八边形的面积
  examples:
    - A stop sign has eight equal sides of 30 cm. Find its area.
    - A regular decagon has perimeter 60 and apothem 9.2. What is its area?
    - 亭子的地基是边长2米的正八边形，占地多少？
    - How much floor has a gazebo with five equal walls of 3 m?
