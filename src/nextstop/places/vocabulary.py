"""Words for kinds of place. Case and accents do not matter, `_` is a space, and `*` is any more letters."""

# These would otherwise pass for a park, a theatre, a market or a meal.
MISLEADING_ERRAND = """
    garden_center garden_centre home_&_garden home_and_garden gardening gardener landscaping college_stadium
    college_theater college_library college_cafeteria college_quad food_&_drink_shop grocery groceries supermarket
    super_market food_market meat_market fish_market caterer catering delivery home_decor strip_club adult
    convenience liquor service_station gas_station petrol fuel charging fire_station police_station supply
    supplies supplier wholesale* equipment repair contractor installation food_bank food_service* nail_bar
    blow_dry trailer_park mobile_home* dog_park funeral school post_office doctor dentist kindergarten
    home_theater kitchen_and_bath emergency_room apartment condo* dog_run rental supermarche supermercado supermercato
    supermarkt station-service estacion_de_servicio stazione_di_servizio bureau_de_poste ufficio_postale
"""
MISLEADING_OFFICE = "business_park office_park industrial_park radio_station television_station tv_station"
MISLEADING_TRANSPORT = """
    car_park parking park_&_ride park_and_ride parkplatz parkhaus aparcamiento estacionamento estacionamiento parcheggio
    parque_de_estacionamento airport* aeroport* aeropuerto flughafen bus_stop travel_lounge bus_line platform
"""
MISLEADING_SIGHT = "hotel_de_ville hotel_particulier"
MISLEADING_CAFE = "salon_de_the juice_bar coffee_bar espresso_bar"
MISLEADING_LODGING = "rv_park holiday_park caravan_park bed_&_breakfast bed_and_breakfast"
MISLEADING_LEISURE = """
    movie cinema multiplex skate_park other_great_outdoors playground trampoline hookah traveler_resources
    food_&_drink golf* ski winery wineries
"""
MISLEADING_SHOP = """
    gift_shop souvenir specialty_food gourmet_shop wine_shop wine_store beer_store museum_shop museum_store candy_store
    tobacco chocolatier framing
"""
FAST_FOOD = """
    fast_food food_truck food_stand food_court street_food sandwich* deli bodega hot_dog burrito wings
    fried_chicken kebab falafel snack takeaway takeout salad soup lanchonete imbiss comida_rapida burger_king
    mcdonald* kfc taco_bell fish_&_chips cheesesteak
"""
RESTAURANT = """
    restaura* ristorant* restoran* ravintola etterem trattori* osteri* bistro* brasserie tavern* pizz* burger*
    diner steak* sushi ramen noodle* bbq barbecue barbeque grill churrasc* taco taqueri* tapas gastropub seafood
    eatery breakfast_spot brunch soul_food gasthaus wirtshaus lokanta ресторан* taberna* brewpub buffet dim_sum
    hot_pot fondue poke mac_&_cheese restaurace restauracja gaststatte marisqueri* tasca
    εστιατόριο مطعم
    レストラン 食堂 料理 餐厅 餐廳 餐馆 火锅 식당 음식점
"""
BAR = """
    bar pub *baari nightlife night_club nightclub beer biergarten brewer* cocktail* lounge speakeasy kneipe cervec*
    enoteca brauerei weinstube cervej* boteco бар 居酒屋 酒吧
"""
CAFE = """
    cafe caff* caf cafeteri* kaffee* kahvila kavezo kawiarnia coffee* tea tea_room teahouse baker* boulanger*
    patisser* pasticceri* padaria panaderi* backerei konditorei ice_cream gelat* heladeri* sorvet* dessert donut
    cupcake bagel creperie juice frozen_yogurt kavarna cukrarna pastelaria eisdiele
    кафе カフェ 喫茶 咖啡 카페
"""
NIGHT_OUT = """
    arts_&_entertainment arts_and_entertainment music_venue comedy_club cabaret jazz karaoke rock_club dance_club
"""
ZOO = "zoo zoolog* aquarium acuario acquario aquario tierpark tiergarten зоопарк 動物園 动物园 水族館 水族馆"
THEME_PARK = "theme_park amusement_park water_park freizeitpark parc_d'attractions parque_de_atracciones 遊園地 游乐园"
MUSEUM = """
    *museum museen *museo *museu musee musei *muzeum muze* planetari* pinacotec* national_gallery public_galler*
    muzej *museet schatzkammer treasury музей μουσείο متحف 博物 美術館 美术馆 박물관 미술관
"""
GALLERY = "galler* galeri* exhibition kunsthalle галерея"
CASTLE = """
    castle palace fort fortress citadel* chateau palais castillo castel castelo castello palacio palazzo alcazar
    fortale* fortezza schloss burg festung *linna kasteel zamek hrad *slott kastely kale замок дворец 城 宮殿
"""
WORSHIP = """
    church* cathedral* chapel basilic* abbey monaster* convent minster mosque synagog* temple shrine pagoda
    worship religio* spiritual eglise chapelle iglesia capilla igreja capela matriz santuario mosteiro catedral*
    cattedrale chiesa duomo *kirche dom kloster *kirkko *kyrka *kerk kosciol templo tempio templom mezquita camii
    *kapelle abtei abbaye abbazia abadia convento couvent ermita ermida
    kostel crkva biserica *kirke munster klaster klasztor wat церковь собор храм مسجد 寺 神社 教会 教堂 사찰
"""
NATURE = """
    nature national_park beach forest lake waterfall falls trail hill mountain cave canyon island plage playa praia
    spiaggia strand cachoeira cascada gruta grotte peak summit glacier volcano hiking gipfel wasserfall cascade
    lago lac
"""
PARK = """
    park garden botanic* arboretum cemetery cemeteries cimetiere cimitero cementerio cemiterio friedhof
    parc parque parco jardin jardim giardin* *puisto garten
    *parken zahrada ogrod парк сад 公園 公园 庭園 공원
"""
VIEWPOINT = """
    viewpoint lookout overlook scenic observation tower lighthouse bridge harbor harbour marina pier waterfront
    river mirador mirante miradouro belvedere aussicht* point_de_vue
    torre *turm pont ponte puente *brucke rozhledna vyhlidka
    мост 展望
"""
SQUARE = """
    square plaza piazza praca largo *platz *tori *torg precinct promenade namesti rynek plein площадь 広場 广场
"""
MONUMENT = """
    monument* memorial statue sculpture artwork public_art mural fountain obelis* estatua statua fontaine fontana fuente
    chafariz *brunnen *denkmal *patsas памятник 記念碑
"""
MARKET = "market flea bazaar souk mercado mercato marche *markt *markthalle *kauppahalli рынок 市場 市场 시장"
VENUE = """
    theater theatre teatro teatteri opera concert* performing_arts stadium stadion estadio arena
    casino arts_centre arts_center театр 劇場
"""
MALL = "mall einkaufszentrum centro_comercial shopping_center shopping_centre"
LODGING = """
    hotel hotell* hostel motel resort inn guest_house guesthouse lodging accommodation pousada hostal albergo pension
    ryokan campground camping ferienwohnung* auberge_de_jeunesse albergue *herberge alojamiento alojamento
    отель гостиница فندق ホテル 旅館 酒店 호텔
"""
HOTEL = "hotel hostel motel"  # often named after a castle, a park or a square
TRANSPORT = """
    station subway metro terminal ferry transport* light_rail taxi *bahnhof gare estacion estacao stazione rodoviaria
    *asema вокзал 駅 车站
"""
OFFICE = "office conference convention coworking oficina escritorio ufficio bureau buro"
LEISURE = """
    spa bowling arcade pool fun general_entertainment athletic* sport golf tennis skating escape_game escape_room
    tour event* festival outdoor_activities outdoors recreation active_life racetrack field fair wellness
    kino schwimmbad freibad hallenbad piscina piscine
"""
ERRAND = """
    pharmacy drugstore bank atm gym fitness salon barber* laundry service hardware furniture mobile_phone pet
    college university academic student education* class medical hospital clinic health* building home residential
    housing neighborhood city factory garage automotive auto car military studio shelter facility toilet restroom
    police beauty tattoo plumb* electrician veterinar* preschool farmacia apotheke escola escuela ecole schule
    butcher notary laundromat dry_clean* day_care tire recycling tankstelle gasolinera gasolina benzinaio pharmacie
    banco banque banca sparkasse geldautomat cajero bancomat friseur coiffeur peluqueri* parrucchier* cabeleireir*
    *arzt dentista dentiste medecin medico krankenhaus klinik* clinica clinique hopital ospedale correos correios
    postamt scuola universidad* universita* universite werkstatt taller officina waschsalon lavanderia laverie
"""
BUSINESS = """
    government professional real_estate lawyer attorney law_firm insurance agency agent company consult* accountant
    startup embassy courthouse
"""
ON_THE_WAY = "road highway travel* moving_target rest_area train bus tram plane"
SHOP = "shop store bookstore boutique loja tienda negozio magasin laden shopping fashion retail"
ANY_SIGHT = """
    attraction sight landmark histor* heritage ruin cultur* structure institution entertainment tourist* atracao
    atracoes arqueolog* archeolog* archaeolog* archaolog* atraccion attrazion* sehenswurdigkeit* nahtavyy*
    достопримечательност* baths 観光 景点 名所
"""
HIKING = "hiking trail mountain peak summit glacier volcano gipfel via_ferrata wilderness"
LANDMARK = "historic_building historical_building heritage_building"
HOUSING = "apartment apts condo* residences lofts townhomes"
# Worldwide, and so known without a `brand` tag.
CHAINS = """
    mcdonald* burger_king kfc subway starbucks hard_rock_cafe pizza_hut domino's taco_bell dunkin* costa_coffee
    pret_a_manger vapiano tgi_friday* planet_hollywood ben_&_jerry's haagen-dazs five_guys steak_'n_shake shake_shack
    wendy's popeyes chipotle nando's wagamama hooters applebee's papa_john* tim_hortons caffe_nero espresso_house
    joe_&_the_juice krispy_kreme baskin-robbins nordsee
"""
CATHEDRAL = "cathedral* catedral cattedrale kathedra* katedra* duomo dom minster basilica basilika basilique"
