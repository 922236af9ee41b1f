- name: Rectangular box
  topic: Geometry
  formula:
    - V = abc
    - S = 2(ab + bc + ca)
    - 'd = \sqrt{a^2 + b^2 + c^2}'
  description: The volume, surface area and space diagonal of a rectangular prism or a cube.
  also:
    - How much does a crate or aquarium hold, given length, width and height?
    - the longest stick that fits in a room or a carton
    - the paper needed to wrap a present
    - 长方体、正方体的体积、表面积与体对角线
    - 已知长宽高，箱子的容积
    - 水箱、鱼缸能装多少水，做纸盒用多少材料
    - volume of a cube or a cuboid
  examples:
    - A tank is 50 by 30 by 40 cm. How many litres does it hold?
    - How far apart are opposite corners of a cube of edge 5?
    - 长8米、宽6米、高3米的房间有多大空间？
    - 给棱长4分米的箱子六个面刷漆，要刷多大面积？
    - How much soil fills a bed 3 m long, 2 m wide and 0.4 m deep?
    - 长宽高为2、3、6的盒子里最长能放多长的棍子？
    - 游泳池长50米、宽20米、深2米，能蓄多少水？
- name: Cylinder
  topic: Geometry
  formula:
    - 'V = \pi r^2 h'
    - 'S = 2\pi r(r + h)'
  description: The volume and surface area of a cylinder, such as a can or a round tank.
  also:
    - How much water fits in a barrel, tin or pipe of known radius and height?
    - the label on a soup can, or the capacity of a silo or a well
    - 圆柱的体积与表面积
    - 圆柱形水桶、罐子的容积
    - 油桶、水杯、柱子的侧面积与容量
  examples:
    - A drum is 90 cm high and 60 cm in diameter. What is its capacity?
    - How much metal makes a closed can of radius 3 and height 11?
    - 底面直径8厘米、高15厘米的杯子能装多少毫升？
    - 压路机的滚筒转一周压过多大面积？
    - A well is 12 m deep and 2 m across. How much earth was dug out?
    - How much paint covers the side of a round column 5 m tall with radius 0.3 m?
    - 一根圆木长4米，截面半径0.2米，有多少立方米？
    - How much concrete is in a round pillar 4 m high and 0.5 m across?
- name: Cone
  topic: Geometry
  formula:
    - 'V = \frac{1}{3}\pi r^2 h'
    - 'L = \pi r \sqrt{r^2 + h^2}'
  where: L is the curved surface alone
  description: The volume and lateral area of a cone.
  also:
    - How much does a funnel or a conical pile of sand hold?
    - a party hat, an ice cream cone or a tent with a slant height
    - 圆锥的体积与侧面积
    - 圆锥形沙堆、漏斗的容积
    - 圆锥的母线，谷堆有多少立方米
  examples:
    - A heap of gravel tapers to a point 3 m above a round base of radius 4 m. Find its volume.
    - A sector is rolled up into a pointed hat. Find its curved surface.
    - 底面半径3厘米、深9厘米的甜筒能装多少冰淇淋？
    - A paper cup narrows to a point, 10 cm deep with a rim 8 cm across. How much does it hold?
    - 做一顶底面半径10厘米的尖顶圆帽要多少纸？
    - 一个漏斗口半径5厘米，深12厘米，能装多少油？
- name: Pyramid
  topic: Geometry
  formula: 'V = \frac{1}{3} B h'
  where: base area B
  description: The volume of a pyramid or a tetrahedron from its base and height.
  also:
    - How much stone is in a pyramid with a square base?
    - 棱锥的体积
    - 金字塔、四面体的体积
  examples:
    - A monument has a square base of side 30 m and rises to an apex 20 m up. Find its volume.
    - 底面是边长6的正方形、高为10的尖顶立体，体积是多少？
    - A tent has a square floor and four triangular walls that meet at the top. How much air is inside?
    - 一座四棱的尖塔底面边长8米，高15米，占多大空间？
- name: Sphere
  topic: Geometry
  formula:
    - 'V = \frac{4}{3}\pi r^3'
    - 'S = 4\pi r^2'
  description: The volume and surface area of a ball.
  also:
    - How much air is in a spherical balloon, or how much paint covers a globe?
    - the size of a planet, a marble or a hemispherical dome
    - 球的体积与表面积
    - 已知半径，球形物体的容积
    - 篮球、气球、地球的表面积
    - volume of a sphere
  examples:
    - How much leather covers a football of diameter 22 cm?
    - Find the volume of an orange of radius 4 cm.
    - 直径10厘米的实心铁球体积是多少？
    - 把西瓜看成球，瓜皮的面积有多大？
    - The Earth's radius is 6371 km. How large is its surface?
    - A soap bubble is 6 cm across. How much air does it hold?
    - 半径2厘米的玻璃弹珠占多大空间？
    - The Moon's radius is 1737 km. How much ground does it have?
- name: Euler's polyhedron formula
  topic: Geometry
  formula: V - E + F = 2
  where: for a convex solid
  description: Relates the numbers of vertices, edges and faces of a polyhedron.
  also:
    - A solid has so many faces and corners. How many edges does it have?
    - 多面体欧拉公式：顶点数、棱数、面数
    - 已知面数和棱数求顶点数
  examples:
    - A polyhedron has 20 vertices and 12 faces. Count its edges.
    - 一个凸的立体有8个面、6个顶点，它有几条棱？
    - 足球由32块皮缝成，有60个顶点，共有多少条缝？
    - I have counted a crystal's corners and edges. How many flat sides has it?
