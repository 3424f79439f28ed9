"""Words for kinds of place. Case and accents do not matter, `_` is a space, and `*` is any more letters."""

# These would otherwise pass for a park, a theatre, a market or a meal.
MISLEADING = """
    garden_center garden_centre home_&_garden movie cinema multiplex college_stadium college_theater dog_park
    business_park office_park car_park rv_park trailer_park skate_park food_&_drink_shop grocery groceries supermarket
    caterer delivery strip_club airport* other_great_outdoors playground home_decor bus_stop gift_shop adult
"""
QUICK_MEAL = """
    fast_food food_truck food_stand food_court street_food sandwich* deli bodega hot_dog burrito wings fried_chicken
    kebab falafel snack takeaway takeout salad soup lanchonete imbiss comida_rapida
    burger_king mcdonald* kfc taco_bell
"""
RESTAURANT = """
    restaura* ristorant* restoran* ravintola etterem trattori* osteri* bistro* brasserie tavern* pizz* burger* diner
    steak* sushi ramen noodle* bbq barbecue barbeque grill churrasc* taco taqueri* tapas gastropub seafood eatery
    breakfast_spot brunch soul_food gasthaus wirtshaus lokanta
    ресторан* εστιατόριο مطعم レストラン 食堂 料理 餐厅 餐廳 餐馆 火锅 식당 음식점
"""
BAR = """
    bar pub *baari nightlife night_club nightclub beer biergarten brewer* cocktail* lounge speakeasy kneipe cervec*
    cervej* boteco бар 居酒屋 酒吧
"""
CAFE = """
    cafe caff* caf cafeteri* kaffee* kahvila kavezo kawiarnia coffee* tea tea_room teahouse baker* boulanger* patisser*
    pasticceri* padaria panaderi* backerei konditorei ice_cream gelat* heladeri* sorvet* dessert donut cupcake bagel
    creperie juice food кафе カフェ 喫茶 咖啡 카페
"""
NIGHT_OUT = "arts_&_entertainment arts_and_entertainment music_venue comedy_club cabaret jazz karaoke"
DAY_OUT = """
    zoo zoolog* aquarium acuario acquario aquario tierpark tiergarten theme_park amusement_park water_park
    freizeitpark зоопарк 動物園 动物园 水族館 水族馆
"""
MUSEUM = """
    *museum museen *museo *museu musee musei *muzeum muze* planetari* pinacotec* national_gallery public_galler*
    музей μουσείο متحف 博物 美術館 美术馆 박물관 미술관
"""
GALLERY = "galler* galeri* arts_centre arts_center exhibition library bibliot* kirjasto галерея"
CASTLE = """
    castle palace fort fortress citadel* chateau palais castillo castel castelo castello palacio palazzo alcazar
    fortale* fortezza schloss burg festung *linna kasteel zamek замок дворец 城 宮殿
"""
WORSHIP = """
    church* cathedral* chapel basilic* abbey monaster* convent minster mosque synagog* temple shrine pagoda worship
    religio* spiritual eglise chapelle iglesia capilla igreja capela matriz santuario mosteiro catedral* cattedrale
    chiesa duomo *kirche dom kloster *kirkko *kyrka *kerk kosciol templo tempio templom mezquita camii церковь собор
    храм مسجد 寺 神社 教会 教堂 사찰
"""
PARK = """
    park garden botanic* nature beach forest lake waterfall trail hill cemetery outdoor_activities parc parque parco
    jardin jardim giardin* *garten *puisto plage playa praia spiaggia strand cachoeira cascada
    парк сад 公園 公园 庭園 공원
"""
VIEW = """
    viewpoint lookout overlook scenic observation tower lighthouse bridge harbor harbour marina pier waterfront river
    mirador mirante miradouro belvedere aussicht* torre *turm pont ponte puente *brucke мост 展望
"""
SQUARE = "square plaza piazza praca largo *platz *tori *torg precinct promenade площадь 広場 广场"
MONUMENT = """
    monument* memorial statue sculpture artwork public_art mural fountain obelis* estatua statua fontaine fontana fuente
    chafariz *brunnen *denkmal *patsas памятник 記念碑
"""
MARKET = "market flea bazaar souk mercado mercato marche *markt *markthalle *kauppahalli рынок 市場 市场 시장"
VENUE = """
    theater theatre teatro teatteri opera concert* performing_arts stadium stadion estadio arena
    casino театр 劇場
"""
SHOPPING = "shopping mall einkaufszentrum centro_comercial"
NO_SIGHT = """
    hotel hotell* hostel motel resort inn guest_house guesthouse bed_&_breakfast bed_and_breakfast lodging accommodation
    pousada hostal albergo pension ryokan campground camping
    station subway metro airport terminal ferry transport* light_rail taxi parking *bahnhof gare estacion estacao
    stazione rodoviaria *asema office conference convention coworking oficina escritorio ufficio bureau buro
    отель гостиница вокзал فندق ホテル 旅館 酒店 駅 车站 호텔
"""
EVERYDAY = """
    shop store pharmacy drugstore bank atm gym fitness athletic* sport spa salon barbershop laundry service bookstore
    school college university academic student education* class medical hospital clinic doctor dentist health*
    building home residential housing apartment neighborhood city road highway travel* moving_target factory garage
    automotive government professional rental rest_area event* bowling arcade pool fun general_entertainment
    military funeral studio shelter facility toilet restroom police real_estate beauty
    loja tienda negozio magasin laden farmacia apotheke escola escuela ecole schule supermercado
"""
ANY_SIGHT = """
    attraction sight landmark histor* heritage ruin cultur* structure institution entertainment bath tourist*
    atracao atracoes atraccion attrazion* sehenswurdigkeit* nahtavyy* достопримечательност* 観光 景点 名所
"""
