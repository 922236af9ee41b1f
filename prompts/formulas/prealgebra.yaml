- name: Percent of a quantity
  topic: Prealgebra
  formula: 'p = \frac{r}{100} w'
  where: p is r percent of the whole w
  description: Finds a part from a percentage, or what percentage one amount is of another.
  also:
    - a tip, tax or share worked out as a percent of the total
    - What percent of the students passed?
    - How much is the sales tax on a purchase?
    - a commission, a gratuity or a discount as a percentage of the bill
    - 百分数：求一个数的百分之几
    - 一部分占总数的百分之几
    - 出勤率、合格率、税款与折扣
- name: Percent change
  topic: Prealgebra
  formula: 'r = \frac{b - a}{a} \cdot 100'
  where: the amount goes from a to b
  description: Measures an increase or a decrease relative to the starting amount.
  also:
    - by what percent a price or a population rose or fell
    - The price went up or down from last year; what is the percentage?
    - profit, loss, markup or growth as a percentage
    - 增长率：增加或减少了百分之几
    - 比原来涨了或降了百分之多少
    - 今年比去年增产或减少百分之几，利润率
- name: Successive percent changes
  topic: Prealgebra
  formula: 'b = a \left(1 + \frac{p}{100}\right)\left(1 + \frac{q}{100}\right)'
  where: changes of p and then q percent; a discount is negative
  description: Discounts and markups that follow one another multiply instead of adding.
  also:
    - a sale price after one discount and then another
    - An item is reduced by some percent, then by a further percent. What does it cost?
    - A price rises by a percent and then falls by a percent. What is the net change?
    - 连续涨价、降价或打折后的价格
    - 先提价百分之几再打折，现价是多少
    - 先涨后降，折上折
- name: Proportion
  topic: Prealgebra
  formula: a d = b c
  where: a/b = c/d
  description: When two ratios are equal, their cross products are equal.
  also:
    - scaling a recipe, a map or a model in the same ratio
    - If so many items cost so much, what do more of them cost?
    - Find the missing term of two equal ratios
    - unit rates, currency exchange and the scale of a drawing
    - 比例：内项之积等于外项之积，比例尺
    - 照这样计算，按同样的比例需要多少
    - 图上距离与实际距离，解比例
- name: Sharing in a ratio
  topic: Prealgebra
  formula: 's = \frac{a}{a + b} T'
  where: 's is the first share of T in the ratio a : b'
  description: Splits a total into parts that stand in a given ratio.
  also:
    - dividing money between people in a ratio
    - The ratio of boys to girls and the total are known. How many of each?
    - Partners split a profit, or concrete is mixed, in the ratio of two to three
    - 按比例分配
    - 把总量按几比几分开，每份各是多少
    - 按比分红，按配比求各种原料的用量
- name: Adding fractions
  topic: Prealgebra
  formula: '\frac{a}{b} + \frac{c}{d} = \frac{ad + bc}{bd}'
  description: Fractions with unlike denominators are added over a common denominator.
  also:
    - Add or subtract fractions with different bottoms
    - the sum of a third and a quarter
    - 异分母分数相加，通分
    - 分母不同的分数怎样加减
    - 几分之几加几分之几
- name: Dividing fractions
  topic: Prealgebra
  formula: '\frac{a}{b} \div \frac{c}{d} = \frac{ad}{bc}'
  description: To divide by a fraction, multiply by its reciprocal.
  also:
    - How many fractional portions fit in an amount?
    - How many pieces of three quarters of a metre can be cut from a rope?
    - 分数除法：乘以倒数
    - 一个分数除以另一个分数
    - 除以几分之几
- name: Repeating decimal
  topic: Prealgebra
  formula: 'x = \frac{b}{10^k - 1}'
  where: the block b of k digits repeats from the decimal point on
  description: Turns a decimal whose digits recur for ever into a fraction.
  also:
    - Write a recurring decimal as a common fraction in lowest terms
    - Express a decimal with an endlessly repeated block as a ratio of integers
    - 循环小数化分数
    - 无限循环的小数怎样写成分数
    - 带循环节的小数表示为两个整数之比
- name: Arithmetic mean
  topic: Prealgebra
  formula: 'm = \frac{S}{n}'
  where: S is the total of n values
  description: The average of some numbers is their total shared out equally.
  also:
    - the score needed on the next test to reach an average
    - Find the mean of a list of scores or marks
    - A number is added to or removed from a list. What is the new average?
    - 平均数，平均分
    - 几次考试的平均成绩是多少
    - 求一组数的平均值，平均身高
- name: Weighted mean
  topic: Prealgebra
  formula: 'm = \frac{w_1 x_1 + w_2 x_2}{w_1 + w_2}'
  where: the values x have the weights w
  description: The combined average of groups of different sizes or importance.
  also:
    - overall average of two classes
    - A final grade in which exams and homework count differently
    - a grade point average by credits
    - 加权平均数
    - 各部分所占权重不同时的总平均
    - 按比例计算总评成绩，两个班合起来的平均分
- name: Median
  topic: Prealgebra
  formula: 'p = \frac{n + 1}{2}'
  where: p is its place among n sorted values; at a half, average the two neighbours
  description: The middle value of a data set that has been put in order.
  also:
    - Which number lies in the centre of the sorted list?
    - 中位数
    - 把数据从小到大排列，最中间的数
- name: Distance, speed and time
  topic: Prealgebra
  formula: d = v t
  where: constant speed v for the time t
  description: Relates how far something travels to how fast it goes and for how long.
  also:
    - how long a car or train takes for a journey
    - Driving at so many miles per hour, how far do you get?
    - How fast did the runner, plane or cyclist go?
    - 路程、速度与时间，行程问题
    - 每小时行多少千米，几小时到达
    - 求速度或所用的时间
- name: Average speed of a round trip
  topic: Prealgebra
  formula: 'v = \frac{2ab}{a + b}'
  where: equal distances at the speeds a and b
  description: Going out and coming back at different speeds averages to their harmonic mean.
  also:
    - A trip there is slow and the return is fast. What is the speed over the whole trip?
    - cycling uphill and back downhill over the same route
    - 往返的平均速度
    - 上山和下山速度不同，全程平均速度
    - 去时和返回时速度不同
- name: Relative speed
  topic: Prealgebra
  formula: 't = \frac{d}{u + v}'
  where: they start d apart and approach at u and v; for a chase, subtract the speeds
  description: The time until two travellers meet, or one catches up with the other.
  also:
    - two trains moving toward each other
    - Two people set out from different towns. When do they meet, or when does one overtake?
    - A faster runner chases a slower one who has a head start
    - cars leaving in opposite directions, or a boat with and against the current
    - 相遇问题与追及问题
    - 两车相向而行几小时相遇，多久追上
    - 两人从两地同时出发，迎面走来
    - 环形跑道上快的追慢的，顺流与逆流
- name: Combined work rate
  topic: Prealgebra
  formula: '\frac{1}{t} = \frac{1}{a} + \frac{1}{b}'
  where: a and b are the times alone, and t the time together
  description: When people or machines do a job together, their rates add.
  also:
    - two pipes filling a tank, or two workers sharing a task
    - Each can finish the job alone in some hours. How long working together?
    - A tap fills a bath while a drain empties it
    - Two painters, printers or pumps work at the same time
    - 工程问题：合作完成需要多久
    - 两人单独完成各需若干天，一起做需要几天
    - 几个水管同时注水，多久注满水池
    - 甲乙两队合修一条路
- name: Mixture
  topic: Prealgebra
  formula: 'c = \frac{c_1 V_1 + c_2 V_2}{V_1 + V_2}'
  where: the amounts V have the concentrations c
  description: The concentration that results from mixing two solutions.
  also:
    - blending acid, salt water or alloys of different strength
    - How much water must be added to dilute a solution?
    - How many litres of a strong solution go into a weak one to reach a given percent?
    - 溶液混合后的浓度
    - 盐水、糖水或酒精混合、稀释
    - 加水或加盐后含盐率是多少
- name: Simple interest
  topic: Prealgebra
  formula: A = P(1 + r t)
  where: principal P at the yearly rate r for t years
  description: Interest that is paid only on the original sum, and never compounded.
  also:
    - How much interest does a loan cost at a flat yearly rate?
    - principal times rate times time
    - 单利
    - 本金乘利率乘时间得到利息
    - 定期存款到期可得多少利息，利息不再生息
- name: Clock hands
  topic: Prealgebra
  formula: '\theta = \lvert 30h - 5.5m \rvert'
  where: in degrees, at h hours and m minutes; past 180, subtract from 360
  description: The angle between the hour hand and the minute hand of a clock.
  also:
    - How many degrees apart are the hands of a watch at a given time?
    - 时针与分针的夹角
    - 钟表上几点几分两针成多少度
- name: Temperature scales
  topic: Prealgebra
  formula: 'F = \frac{9}{5} C + 32'
  description: Converts a temperature between Celsius and Fahrenheit.
  also:
    - What is the thermometer reading in degrees Fahrenheit?
    - 摄氏度与华氏度换算
    - 温度单位转换
