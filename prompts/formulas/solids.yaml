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
- name: Pyramid
  topic: Geometry
  formula: 'V = \frac{1}{3} B h'
  where: base area B
  description: The volume of a pyramid or a tetrahedron from its base and height.
  also:
    - How much stone is in a pyramid with a square base?
    - 棱锥的体积
    - 金字塔、四面体的体积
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
- name: Euler's polyhedron formula
  topic: Geometry
  formula: V - E + F = 2
  where: for a convex solid
  description: Relates the numbers of vertices, edges and faces of a polyhedron.
  also:
    - A solid has so many faces and corners. How many edges does it have?
    - 多面体欧拉公式：顶点数、棱数、面数
    - 已知面数和棱数求顶点数
