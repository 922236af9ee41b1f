- name: Slope of a line
  topic: Algebra
  formula: 'm = \frac{y_2 - y_1}{x_2 - x_1}'
  description: The steepness of the straight line through two points, as rise over run.
  also:
    - gradient of a line
    - How steep is the line that passes through two given points?
    - the incline or grade of a ramp or a road
    - 直线的斜率
    - 过两点的直线的倾斜程度
    - 直线有多陡，坡度，倾斜角
  examples:
    - A line goes through (-2, 3) and (4, 15). How much does y rise for each unit of x?
    - A road climbs 30 m over a horizontal 400 m. How steep is it?
    - 直线过A(0,5)、B(3,-1)，x每增加1，y变化多少？
    - A plant is 8 cm on day 2 and 20 cm on day 6, growing steadily. What is its rate of change?
    - 山坡每水平前进100米升高12米，有多陡？
    - A hill path gains 45 m of height over 300 m of ground. What is its grade?
- name: Point-slope form
  topic: Algebra
  formula: y - y_1 = m(x - x_1)
  description: The equation of a straight line with a known slope through a known point.
  also:
    - Write the equation of the line through a point, or find its intercept
    - slope-intercept form, and where a line crosses the y-axis
    - 直线的点斜式方程
    - 求过一点且斜率已知的直线方程
    - 求经过两点的直线或一次函数的解析式，截距
    - equation of a line
  examples:
    - Find the equation of the line with gradient 4 through (3, -1).
    - Which linear function has f(1) = 5 and f(4) = 11?
    - 写出过点(-2,6)、斜率为3的直线
    - A candle is 18 cm after 2 hours and burns 3 cm an hour. Write its height as a linear equation.
    - 知道直线上一个点和它的倾斜程度，怎样写出方程？
    - 一条直线经过(1,3)，x每加1，y就加2，写出它的式子
- name: Perpendicular lines
  topic: Algebra
  formula: m_1 m_2 = -1
  where: neither line is vertical; parallel lines have equal slopes
  description: Lines that meet at a right angle have slopes that are negative reciprocals.
  also:
    - Find the line perpendicular or parallel to a given line
    - the slope of a normal or a perpendicular bisector
    - 两直线垂直时斜率的关系
    - 与已知直线垂直或平行的直线
    - 垂线、垂直平分线的斜率
  examples:
    - What slope makes a 90° angle with the line 2x + 5y = 7?
    - For which a do y = ax + 1 and y = 4x - 3 cross at a right angle?
    - 求过点(1,4)且与 y = -2x + 3 成直角的直线
    - A new street must cross the road y = 2x/3 + 1 squarely. What gradient should it have?
    - 两条直线成90度相交，它们的倾斜程度有什么关系？
- name: Distance between two points
  topic: Algebra
  formula: 'd = \sqrt{(x_2 - x_1)^2 + (y_2 - y_1)^2}'
  description: How far apart two points of the coordinate plane are.
  also:
    - length of a segment from the coordinates of its ends
    - How far is one point from another, given their coordinates?
    - the straight-line distance between two places on a map grid
    - 两点间的距离公式
    - 已知两点坐标，求它们相距多远
    - 平面直角坐标系中线段的长度
  examples:
    - How long is the segment from (-3, 4) to (9, -1)?
    - Two ships are at (2, 7) and (10, 22) on a chart. How far apart are they?
    - A(-1,3)与B(5,11)相隔多远？
    - How long is a straight cable from pylon (4, 1) to pylon (16, 6) on a map?
    - 地图上学校在(2,9)，家在(8,1)，直线距离多远？
    - A drone flies straight from (0, 3) to (12, 8). How long is the flight?
- name: Midpoint
  topic: Algebra
  formula:
    - 'x = \frac{x_1 + x_2}{2}'
    - 'y = \frac{y_1 + y_2}{2}'
  description: The point halfway along a segment has the average of the end points' coordinates.
  also:
    - Which point lies exactly between two given points?
    - One endpoint and the middle of a segment are known. Find the other endpoint
    - 线段的中点坐标
    - 两点正中间的位置
    - 已知中点和一个端点，求另一个端点
  examples:
    - Find the point halfway from (-4, 9) to (10, 1).
    - Friends at (1, 6) and (7, -2) meet in the middle. Where?
    - 把P(3,-5)、Q(9,1)的连线平分的点在哪里？
    - M(2, 5) is the middle of AB and A is (-1, 8). Find B.
    - 两个村庄在(0,4)和(10,8)，车站建在正中间，坐标是什么？
    - A diameter has ends (2, -6) and (8, 4). Where is the circle's centre?
- name: Equation of a circle
  topic: Algebra
  formula: (x - h)^2 + (y - k)^2 = r^2
  where: centre (h, k) and radius r
  description: Describes a circle in coordinates by its centre and radius.
  also:
    - Find the centre and radius from an equation in x squared and y squared
    - Write the equation of the circle with a given centre that passes through a point
    - 圆的标准方程：圆心与半径
    - 由方程求圆心坐标
    - 求以某点为圆心的圆的方程
  examples:
    - Find the centre of x^2 + y^2 - 6x + 10y + 9 = 0.
    - Describe all the points that are 7 units from (2, -3).
    - x² + y² + 4x - 8y = 5 表示的图形半径是多少？
    - 到定点距离等于定长的点满足什么方程？
    - A radar at (1, -5) sees 9 km all round. Which equation gives the edge of its coverage?
    - 写出与点(3,2)相距5的所有点满足的关系式
    - A transmitter at (3, 4) reaches 20 km. Write the boundary of its range in x and y.
