package language

import (
	"strings"
	"sync"
)

// lexicon maps a word, without case or accents, to the languages that have it.
//
// The lists are model-written. A word that several
// languages share must be in each of their lists, or it counts for one alone.
// Words that everyone borrows (ok, email, app, login, status) are in none.
var lexicon = sync.OnceValue(func() map[string]set {
	words := make(map[string]set, 2048)
	for i, list := range [len(codes)]string{english, portuguese, spanish, french, german, italian, dutch} {
		for word := range strings.FieldsSeq(list) {
			words[word] |= 1 << i
		}
	}
	return words
})

const english = `
a i s t m about after again ago ai all already also am an and another any anyone anything are aren as at away back be
because been before being both but by can cannot cant come could couldn day days did didn didnt do does doesn doesnt
don done dont down each even ever every few first for from get give go going good got great had has hasn have haven he
hello help her here hey hi him his how if im in into is isn it its just keep know last later let like ll long look made
make many may me mine more morning most much must my need never new next no none nope not nothing now of off old on
once one only or other our out over own per please pls right said same say second see she should show since so some
someone something soon sorry still sure take tell than thank thanks that the their them then there these they thing
think this those though through thx time to today told tomorrow too try twice two under until up us use ve very want
was wasn way we week weeks well went were what whats when where which while who why will with without won work works
would write wrong year yeah yep yes yesterday yet you your bye cheers perfect awesome
account address agent amount answer arrive arrived available balance bank bill book bought box broken buy call cancel
card cash change charge charges check code cost credit customer data damaged debit delay deliver delivery discount double
duplicate error exchange fee fees find fix forgot free human information invoice issue item items late latest locked
lost message missing money month name number order orders package paid parcel password pay payment person phone price
problem product purchase question receipt receive refund refunds replace replacement request reset return send sent
service ship shipment sign size speak store subscription support talk track transfer unable update urgent wait`

const portuguese = `
a e o agora ai ainda alem algo alguem algum alguma antes ao aos apenas apos aqui as assim ate bem boa bom cada cade coisa
com comigo como consegui consigo contra da dar das de dela dele depois desde dessa desse desta deste deu deve devo dia
dias disse disso diz do dois dos duas ela ele eles em entao entre era essa esse esta estao estar estas estava este
estou eu fala falar favor faco faz fazer feito fez fica ficou fiz foi foram fui gente gostaria ha hoje hora horas isso
isto ja lhe mais mas me mes meses mesma mesmo meu meus mim minha minhas muita muito na nada nao nas nem nenhum
nenhuma nesse neste ninguem no noite nos nossa nosso nova novo novamente num numa nunca obg obrigada obrigado brigado
oi ola onde ontem os ou outra outro para pela pelo pf pfv pode podem poderia pois por porque posso pq pra preciso
primeiro pro quais qual qualquer quando quanto quantos que quem quer queria quero saber se segunda segundo sei seja sem
semana sempre sendo ser sera seu seus sim so sobre sou sua suas ta tambem tarde tb tem tempo tenho tentei ter tinha
tive to toda todas todo todos tudo um uma vai valeu vc vcs veio ver vez vezes vlw voce voces vou amanha beleza blz
certo errado entendi otimo perfeito tchau desculpe desculpa agradeco grato grata aguardo claro
acessar acesso ajuda ajudar alterar aparece assinatura atendente atendimento atrasada atrasado atraso boleto cadastro
cancelada cancelado cancelamento cancelar cartao chega chegar chegou cliente cobrada cobrado cobranca cobraram codigo
compra comprar comprei conta credito dados defeito desconto devolucao devolver dinheiro duplicada duvida encomenda
endereco entrar entrega entregue enviado enviar envio erro esqueci estorno faltando faltou fatura fiscal frete funciona
item itens loja mensagem mudar nome nota numero pacote pagamento pagar pago paguei pedi pedido pedidos pendente pix
plano prazo preco problema produto quebrado rastreamento rastrear rastreio receber recebi recusado reembolso resposta
senha troca trocar urgente valor reais
aguardando data devolvam espero esperando poderiam quantas sessao tamanho tento tres usar uso`

const spanish = `
a o y ahora al algo alguien algun alguna antes aqui asi aun ayer bien buen buena buenas bueno buenos cada como con
contra cual cuales cuando cuanto cuantos da dar de debo del desde despues dia dias dice dijo donde dos el ella ellos en
entonces entre era eres es esa ese eso esta estaba estan estar estas este esto estoy favor fue gracias gustaria ha hablar
hace hacer hago han has hasta hay he hecho hice hola hora horas hoy la las le les lo los manana mas me mes meses mi mis
mismo mucha muchas mucho muy nada nadie necesito ni ningun ninguna no noches nos nuestro nueva nuevo nunca otra otro
para pero podria por porque primero puede pueden puedes puedo pues que queria quien quiere quiero quisiera saber se
segunda segundo semana ser sera si sido siempre sigue sin sobre solo son soy su sus tambien tarde tardes te tener tengo
tiempo tiene tienen toda todas todavia todo todos tu tus un una uno usted ustedes va veces ver vez voy ya yo adios
perfecto saludos vale claro
acceder acceso ayuda ayudar aparece cambiar cambio cancelada cancelado cancelar cargo cliente cobrado cobraron cobro
codigo compra comprar compre contrasena correo credito cuenta datos descuento devolucion devolver dinero direccion
duplicado entrar entrega entregado enviado enviar envio error factura falta funciona llega llegado llegar llego mensaje
nombre numero olvide pagar pago pague paquete pedi pedido pedidos pendiente plazo precio pregunta problema producto
rastrear rechazado recibi recibido reembolso respuesta retraso roto seguimiento suscripcion tarjeta tienda urgente valor
anular atencion devuelvan devuelto ayudarme ayuden disculpe enviaron envien equivocado fecha haya hicieron llegara
necesita podrian recibir reembolsen sesion talla ud unas unos vino espero esperando`

const french = `
a c d j l m n s y ai alors apres au aucun aujourd aussi aux avec avez avoir beaucoup bien bonjour bonsoir ca ce cela ces
cette chez combien comment dans de deja depuis des deux dois donc du elle en encore entre es est et ete etes etre faire
fait fois il ils je jamais jour jours la le les leur ma mais me merci mes moi mon ne non nos notre nous on ont ou oui par
pas peut peux plait plus pour pourquoi pouvez qu quand que quel quelle qui rien sa salut sans se ses si son sont souhaite
suis sur svp ta te tes ton toujours tous tout toutes tres tu un une va veux vos votre voudrais vous
abonnement adresse aide annuler argent arrive carte code colis commande compte facture information livraison message mot
numero paiement passe probleme produit question recu remboursement retour service urgent
doit entre nombre nouveau nouvelle tant trois`

const german = `
aber alle als also am an auch auf aus bei bin bis bitte da danke dank dann das dass dem den der des die diese dir doch du
ein eine einem einen einer er es fur gibt guten habe haben hallo hat heute ich ihr ihre ihnen im immer in ist ja jetzt
kann kein keine konnen mehr mein meine meinem meinen meiner mich mir mit mochte muss nach nein nicht nichts noch nun nur
oder schon sehr seit sich sie sind so uber um und uns vielen vom von vor wann war warum was welche wenn wer werden wie
will wir wird wo wurde zu zum zur zuruck zweimal
adresse angekommen bestellung bezahlt erhalten geld hilfe karte konto lieferung name paket passwort problem rechnung
ruckerstattung stornieren vergessen zahlung`

const italian = `
a e i l o al alla anche ancora avere buongiorno buonasera che chi ci ciao come con cosa cui da dal dei del della delle
devo di dove dopo due ed fa fare fatto favore gia giorni gli grazie ha hai hanno ho ieri il in io la le lo loro ma mai me
mi mia mie miei mille mio molto ne nel nella nessun niente no noi non oggi ogni ora per perche piu posso potete prima puo
puoi qual quale quando quanto quello questa questo se sei sempre senza si sia solo sono stata stato su sua sul suo
te ti tra tu tua tuo tutte tutti tutto un una uno va voglio volte vorrei
abbonamento aiuto annullare arrivato carta cliente consegna conto fattura indirizzo nome numero ordine pacco pagamento
problema prodotto reso ricevuto rimborso soldi spedizione urgente
data deve essere numeri pagare pagato quali valore vostro`

const dutch = `
aan al alle als alstublieft bedankt ben bij dan dank dat de deze die dit door een en er geen graag hallo heb hebben heeft
het hoe ik in is ja je jullie kan kunt maar me met mij mijn naar nee niet nog nu of om ook op over te terug uit van voor
waar waarom wanneer was wat we wel wil wordt zijn
annuleren bestelling betaald betaling factuur geld levering ontvangen pakket terugbetaling vergeten wachtwoord`
