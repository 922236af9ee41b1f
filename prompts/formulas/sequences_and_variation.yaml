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
    - 等差数列
  examples:
    - Find the 60th number in 4, 11, 18, 25, ...
    - I run 2 km on day one and 0.5 km more each day. How far do I run on day 20?
    - The 3rd term is 10 and the 8th is 35, with equal steps. Find the 30th.
    - 100, 94, 88, 82, … 的第15项是多少？
    - 第一年工资5万，以后每年多3000元，第十年是多少？
    - Parking costs $5 for the first hour and $3 more for each one after. What is the fee at hour 14?
    - The first figure takes 4 matches and each next one takes 3 more. How many does the 50th take?
    - 每升高1千米气温下降6度，第9千米处是多少度？
    - A taxi's first kilometre costs 8 and each further one adds 2. What does the meter show at the 17th?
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
    - sum of the first n positive integers
  examples:
    - Compute 5 + 9 + 13 + ... + 201.
    - A hall has 18 rows, the first with 12 seats and each with 2 more. How many seats are there in total?
    - What is the sum of the first 75 odd numbers?
    - 计算 2 + 4 + 6 + … + 300
    - 第一天读10页，以后每天多读3页，两周一共读多少页？
    - I do 10 push-ups on Monday and 5 more each day. How many in all over 30 days?
    - Add up all the multiples of 6 below 500.
    - Cans are stacked with 1 on top, 2 below, then 3, for 24 rows. How many cans are there?
    - 剧场第一排20座，后一排总比前一排多2座，30排共多少座？
    - 所有两位数的和是多少？
    - A clock strikes once at one, twice at two, and so on. How many strikes in twelve hours?
    - 100以内所有7的倍数加起来是多少？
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
    - 等比数列
  examples:
    - Find the 9th number in 5, 15, 45, 135, ...
    - The 2nd term is 6 and the 5th is 48, each a constant multiple of the last. Find the 8th.
    - 96, 48, 24, 12, … 的第8个数是多少？
    - A sheet 0.1 mm thick is folded in half 12 times. How thick is it?
    - A ball rises to 60% of its previous height each time. How high is the sixth bounce?
    - 第一天3个，以后每天是前一天的4倍，第7天是多少个？
    - What comes 12th in $7, 14, 28, \ldots$?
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
    - sum of a geometric series
  examples:
    - Compute 1 + 3 + 9 + 27 + ... + 3^9.
    - One person tells 4 others, who each tell 4 more, for 7 rounds. How many hear it in total?
    - 求 2 + 4 + 8 + 16 + … + 2048
    - 七层塔每层的灯数是上一层的2倍，共有多少盏？
    - A job pays $1 on day one, $3 on day two, $9 on day three. What is the total for 10 days?
    - Evaluate $\sum_{k=0}^{11} 5 \cdot 2^k$.
    - 第一天走96里，以后每天走前一天的一半，6天共走多少里？
    - I save 1 cent today, 2 tomorrow, 4 the next day, for 20 days. How much have I saved?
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
  examples:
    - Evaluate 12 + 6 + 3 + 1.5 + ...
    - Each swing of a pendulum is 90% of the last. How far does it move before it stops?
    - Find \sum_{n=0}^{\infty} (2/5)^n.
    - 1 + 1/4 + 1/16 + 1/64 + … 一直加下去等于多少？
    - 每天取走剩下的一半，永远取下去，总共取走多少？
    - A runner covers half the track, then half of what is left, without end. How far does she go in all?
    - Squares are nested for ever, each with half the area of the last. Find their total area.
    - 皮球从10米落下，每次反弹到原高的2/3，直到停下共经过多少米？
    - A frog jumps 1 m, then a third of that, then a third again, never stopping. How far does it get?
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
  examples:
    - I invest $3000 at 6% a year and leave the earnings in. What will I have after 12 years?
    - How much must be deposited now to have $20000 in 8 years at 5% compounded monthly?
    - 本金5万元，年利率4%，每年利息并入本金，10年后是多少？
    - A card debt of $1200 grows by 2% a month on the whole balance. What is owed in a year?
    - How many years does a fund earning 7% a year take to double my money?
    - 投资2万元，每年收益8%且不取出，6年后变成多少？
    - 贷款10万，月息1%，欠的利息也要计息，两年后欠多少？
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
  examples:
    - A town of 20000 grows by 3% every year. How many live there in 15 years?
    - Half of a medicine leaves the body every 5 hours. How much of 200 mg remains after a day?
    - 某元素每30年衰变一半，120年后还剩多少？
    - 池塘的浮萍每3天扩大一倍，15天后有多少？
    - A fossil has one eighth of its original carbon-14. How old is it?
    - A machine bought for $50000 loses 15% of its value yearly. What is it worth after 6 years?
    - 病毒感染人数每4天翻一番，20天后有多少人？
    - 汽车每年贬值12%，5年后值多少？
    - A new phone worth $900 keeps 70% of its worth each year. What is it worth in four years?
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
  examples:
    - y is inversely proportional to x, and y = 8 when x = 3. Find y when x = 12.
    - When one quantity doubles, the other halves. How are they related?
    - A spring stretches in proportion to its load. How far for a heavier weight?
    - 电压一定，电阻变为3倍时电流怎样变？
    - y与x成反比，x = 2时y = 9，求x = 6时的y
    - Food for 12 campers lasts 10 days. How long does it last 20 campers?
    - A gas takes 6 litres at 2 atmospheres. What volume does it take at 5?
    - 路程不变，速度越快时间越短，两者是什么关系？
    - Six workers need 10 days. How many days do fifteen workers need?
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
    - system of linear equations
  examples:
    - Solve 3x + 2y = 16 and 5x - y = 5.
    - Three pens and two pads cost $13, and one pen and four pads cost $11. What does each cost?
    - 已知 2x + 3y = 12，x - y = 1，求x、y
    - 笼中有20个头、56只脚，鸡和兔各几只？
    - The sum of two numbers is 50 and their difference is 14. What are they?
    - A jar holds 30 nickels and dimes worth $2.20. How many of each?
    - Where do the lines 2x + y = 9 and x - 3y = 1 intersect?
    - 3支笔和2本书共31元，2支笔和5本书共61元，各多少钱？
    - Two numbers add up to 31 and differ by 7. Find them.
