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
    - average
  examples:
    - Find the average of 12, 19, 7, 30 and 22.
    - After five tests I average 82. What must I score next to average 85?
    - 五天的气温是18、21、20、25、16度，平均每天多少度？
    - Five pals pay different amounts and agree to split the bill evenly. What does each owe?
    - A player scored 14, 22, 9 and 31. How many points is that per game?
    - 6个数平均是15，去掉一个后平均是13，去掉的是几？
    - Four friends have 12, 15, 9 and 20 marbles and pool them to share equally. How many each?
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
  examples:
    - A class of 20 averages 75 and a class of 30 averages 85. What is the average of all?
    - Coursework counts 30% and the exam 70%. I got 90 and 76. What is my grade?
    - 笔试占60%，面试占40%，分别得80和92分，综合成绩是多少？
    - I buy 10 shares at $30 and 40 at $20. What is my average cost per share?
    - 男生30人平均身高170，女生20人平均160，全班平均多少？
    - 买了3千克每千克10元的糖和7千克每千克20元的糖，平均每千克多少元？
- name: Median
  topic: Prealgebra
  formula: 'p = \frac{n + 1}{2}'
  where: p is its place among n sorted values; at a half, average the two neighbours
  description: The middle value of a data set that has been put in order.
  also:
    - Which number lies in the centre of the sorted list?
    - 中位数
    - 把数据从小到大排列，最中间的数
  examples:
    - What is the middle value of 9, 2, 14, 7, 5, 11?
    - Which salary has half of the staff above it and half below?
    - 3、12、8、20、6 按大小排好后，居中的是哪个？
    - Which house price is typical, with as many above as below, when a few are huge?
    - 怎样找到一个不受极端值影响、正好居中的数？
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
  examples:
    - A train covers 420 km in 3.5 hours. How fast does it go?
    - How long does it take to walk 9 miles at 4 mph?
    - 小红每分钟走65米，走到1300米外的学校要多久？
    - Thunder arrives 6 seconds after the flash, at 340 m/s. How far away was it?
    - 飞机3小时飞了2400千米，每小时飞多少？
    - Light goes 300,000 km each second. How long does it take from the Sun, 150 million km away?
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
  examples:
    - She bikes to work at 10 km/h and home at 15 km/h. What is her average speed?
    - Half the distance is driven at 30 mph and half at 70 mph. Find the mean speed.
    - 去时每小时60千米，原路返回每小时90千米，来回平均每小时多少？
    - I climb a hill at 3 km/h and come down at 6 km/h. What is my pace for the whole walk?
    - A plane flies out at 400 km/h and back at 600 km/h. Why isn't its overall pace 500?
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
  examples:
    - Trains 360 km apart head for each other at 70 and 50 km/h. When do they meet?
    - A thief runs at 6 m/s, 100 m ahead of an officer at 8 m/s. When is he caught?
    - 弟弟先走10分钟，哥哥骑车去追，几分钟能赶上？
    - 两地相距480千米，客车和货车对开，几小时后遇上？
    - Two joggers start together on a 400 m track at 5 and 3 m/s. When does one lap the other?
    - A van leaves at 60 km/h. Two hours later a bike sets off after it at 90 km/h. When does it catch it?
    - 警车以每小时120千米追前方10千米处的货车，多久追到？
    - A bus leaves at noon at 50 mph and a car follows an hour later at 70 mph. When does it draw level?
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
    - work problems
  examples:
    - Mia mows a lawn in 40 minutes and Leo in 60. How long does it take the two of them?
    - One machine needs 5 hours for an order, and with a second it takes 2. How long does the second need alone?
    - 师傅加工一批零件要8小时，徒弟要12小时，两人同时干要多久？
    - 进水管4小时放满，排水管6小时放空，同时打开几小时满？
    - Tom can clean the house in 4 hours and Sue in 5. If they team up, how long will it take?
    - 两台抽水机单独抽干池塘各要10小时和15小时，一齐开要多久？
    - 小王打一份稿件要6小时，小李要4小时，两人一块儿打要多久？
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
  examples:
    - Combine 3 litres of 10% acid with 5 litres of 40% acid. How strong is the result?
    - How many pounds of $9 coffee should be blended with $5 coffee to sell at $6?
    - 200克15%的糖水要加多少水才变成10%？
    - 含铜30%和70%的两种合金熔在一起，含铜多少？
    - Milk with 1% fat is stirred into cream with 20% fat. How much of each gives 4%?
    - 把500毫升75%的酒精兑成50%，要兑多少水？
    - How much pure water turns 5 L of 12% brine into 8% brine?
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
  examples:
    - I borrow $2500 for 3 years at 7%, charged on the original amount only. How much interest do I owe?
    - 把8000元存两年定期，年利率2.5%，到期利息是多少？
    - A bond pays a fixed 5% of its face value every year. What does $4000 earn in 6 years?
    - 借款6000元，每年只按本金的5%付息，4年共付多少？
- name: Clock hands
  topic: Prealgebra
  formula: '\theta = \lvert 30h - 5.5m \rvert'
  where: in degrees, at h hours and m minutes; past 180, subtract from 360
  description: The angle between the hour hand and the minute hand of a clock.
  also:
    - How many degrees apart are the hands of a watch at a given time?
    - 时针与分针的夹角
    - 钟表上几点几分两针成多少度
  examples:
    - What is the smaller angle on a clock face at 7:25?
    - When after 2 o'clock do the two hands first overlap?
    - 9点10分时，长针和短针夹多少度？
    - 六点一刻时表盘上两针张开多大？
    - At twenty past ten, how far apart do the big hand and the little hand point?
- name: Temperature scales
  topic: Prealgebra
  formula: 'F = \frac{9}{5} C + 32'
  description: Converts a temperature between Celsius and Fahrenheit.
  also:
    - What is the thermometer reading in degrees Fahrenheit?
    - 摄氏度与华氏度换算
    - 温度单位转换
  examples:
    - What is 77°F in °C?
    - The oven says 180 Celsius. What is that on an American dial?
    - 美国天气预报说95华氏度，相当于多少度？
    - My thermometer shows a fever of 102 degrees. What is that in the metric scale?
    - 水在100℃沸腾，是多少℉？
