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
- name: Arithmetic sequence
  topic: Algebra
  formula: a_n = a_1 + (n - 1)d
  where: common difference d
  description: Any term of a sequence that goes up or down by the same amount each step.
  also:
    - Each term is a fixed amount more than the last. What is the hundredth term?
    - the nth term, or the number of terms, of a progression with a common difference
    - a salary or rent that rises by a fixed amount every year
    - 等差数列的通项公式
    - 每一项比前一项多同样的数，求第几项
    - 公差一定的一列数，第n个数是多少
    - 每排比前一排多几个座位，某一排有多少个
- name: Arithmetic series
  topic: Algebra
  formula:
    - 'S = \frac{n(a_1 + a_n)}{2}'
    - '\sum_{k=1}^{n} k = \frac{n(n + 1)}{2}'
  description: The total of evenly spaced numbers, such as consecutive integers.
  also:
    - add up the first terms of an arithmetic progression
    - Add all the whole, odd or even numbers from one number up to another, and so on
    - A stack has one fewer in each layer. How many are there altogether?
    - Saving a little more each week than the week before, what is the total?
    - 等差数列求和，前n项和
    - 连续自然数或奇数一直加下去的总和
    - 钢管或木料逐层少一根，一共有多少根
    - 从一加到某个数，高斯求和
- name: Geometric sequence
  topic: Algebra
  formula: a_n = a_1 r^{n - 1}
  where: common ratio r
  description: Any term of a sequence that is multiplied by the same factor each step.
  also:
    - Each term is double or triple the last. What is the tenth term?
    - the nth term of a progression with a common ratio
    - 等比数列的通项公式
    - 每一项是前一项的相同倍数，求第几项
    - 公比一定的一列数，第n个数是多少
    - 纸对折若干次后的厚度
- name: Finite geometric series
  topic: Algebra
  formula: '\sum_{k=0}^{n-1} a r^k = a \frac{1 - r^n}{1 - r}'
  where: r is not 1
  description: The total of the first terms of a geometric progression.
  also:
    - adding amounts that double each time
    - Add the powers of two up to some last power
    - the sum of the first n terms with a common ratio
    - Each day pays twice the day before. How much in all after a month?
    - 等比数列求和，前n项和
    - 每天翻倍，若干天一共有多少
    - 每层或每格是前面的两倍，总数是多少
- name: Infinite geometric series
  topic: Algebra
  formula: '\sum_{k=0}^{\infty} a r^k = \frac{a}{1 - r}'
  where: r is between -1 and 1
  description: The total of endlessly many terms, each a fixed fraction of the one before.
  also:
    - total distance of a bouncing ball
    - A half plus a quarter plus an eighth and so on for ever
    - the sum to infinity when the common ratio is less than one
    - a swing or a nested figure that shrinks by the same fraction without end
    - 无穷等比数列的和
    - 无限项依次减半，全部加起来是多少
    - 小球每次弹起高度按比例减小，总路程
    - 无穷递缩等比级数
- name: Compound interest
  topic: Algebra
  formula: 'A = P\left(1 + \frac{r}{n}\right)^{nt}'
  where: yearly rate r, compounded n times a year for t years
  description: The growth of savings or a debt when interest itself earns interest.
  also:
    - what a bank deposit or investment is worth after some years
    - Money is invested at a yearly rate, compounded monthly. What is the balance?
    - the future value or present value of a savings account
    - interest compounded annually or quarterly
    - 复利：存款的本息和
    - 按年利率利滚利，几年后有多少钱
    - 银行存款或理财每年收益再投资，到期金额
- name: Exponential growth and decay
  topic: Algebra
  formula: 'N = N_0 \cdot 2^{t/T}'
  where: T is the doubling time; for a half-life, negate the exponent
  description: A quantity that doubles or halves in equal periods of time.
  also:
    - bacteria multiplying, or the half-life of a radioactive sample
    - A population doubles, or a substance halves, every few hours. How much is there later?
    - A car loses the same percent of its value each year
    - carbon dating, or a drug that leaves the blood
    - 指数增长与衰减，半衰期
    - 细菌每隔一段时间翻倍，放射性物质剩余多少
    - 人口或产值每年按固定比率增长
    - 细胞分裂，经过若干小时有多少个
- name: Direct and inverse variation
  topic: Algebra
  formula:
    - y = kx
    - 'z = \frac{k}{x}'
  where: y varies directly with x, and z inversely
  description: Quantities that are directly or inversely proportional keep a constant ratio or product.
  also:
    - One quantity varies inversely as another. Find its new value
    - y varies directly or jointly with x
    - pressure and volume, or more workers taking fewer days
    - 正比例与反比例
    - 一个量与另一个量成反比或成正比
    - 反比例函数，乘积不变
- name: Cramer's rule
  topic: Algebra
  formula:
    - 'x = \frac{pd - bq}{ad - bc}'
    - 'y = \frac{aq - pc}{ad - bc}'
  where: ax + by = p and cx + dy = q
  description: Solves a system of two linear equations in two unknowns.
  also:
    - simultaneous equations
    - Find two unknown prices from two purchases
    - Adult and child tickets were sold. From the count and the takings, how many of each?
    - 二元一次方程组，克莱姆法则
    - 鸡兔同笼：两个未知数两个方程
    - 解方程组求x和y
    - 买两种商品，求各自的单价
